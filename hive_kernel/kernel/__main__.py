"""What the kernelspec starts."""

from ipykernel.kernelapp import IPKernelApp

from hive_kernel.kernel import HiveKernel

if __name__ == "__main__":
    IPKernelApp.launch_instance(kernel_class=HiveKernel)
