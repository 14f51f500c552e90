// What JupyterLab loads: a module federation container, which is an object with `init` and `get`.
// The extension needs only modules that JupyterLab shares, so its files are served as they are, with no build.
// They are not in a folder named `static`, which browsers are told to cache for a year.
{
  const here = document.currentScript.src;
  let shared;

  (window._JUPYTERLAB ??= {})["hiveql-notebook"] = {
    init(scope) {
      shared = scope;
    },

    async get() {
      const extension = await import(new URL("plugins.js", here));
      const plugins = await extension.plugins(load);
      return () => ({ __esModule: true, default: plugins });
    },
  };

  /** A shared module. Other extensions may offer copies, and only the one in use will do. JupyterLab's is first. */
  async function load(name) {
    const copies = Object.values(shared[name]);
    const factory = await (copies.find((copy) => copy.loaded) ?? copies[0]).get();
    return factory();
  }
}
