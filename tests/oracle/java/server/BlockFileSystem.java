import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Local files, described as a one-node HDFS would: listed by name, and in blocks of the size in the
 * system property dfs.blocksize. Their host is not "localhost", which Tez takes as a sign of S3.
 */
public final class BlockFileSystem extends LocalFileSystem {
  private static final String[] HOSTS = {"127.0.0.1"};

  public BlockFileSystem() {
    super(new Blocks());
  }

  private static long blockSize() {
    return Long.getLong("dfs.blocksize", 128L << 20);
  }

  private static final class Blocks extends RawLocalFileSystem {
    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
      FileStatus status = super.getFileStatus(path);
      try {
        // A copy of the status would start a process to ask for the file's owner.
        Field size = FileStatus.class.getDeclaredField("blocksize");
        size.setAccessible(true);
        size.setLong(status, blockSize());
      } catch (ReflectiveOperationException failure) {
        throw new IOException(failure);
      }
      return status;
    }

    @Override
    public FileStatus[] listStatus(Path path) throws IOException {
      FileStatus[] listed = super.listStatus(path);
      Arrays.sort(listed);
      return listed;
    }

    @Override
    public BlockLocation[] getFileBlockLocations(FileStatus file, long start, long length) {
      long size = blockSize();
      BlockLocation[] blocks = new BlockLocation[(int) ((file.getLen() + size - 1) / size)];
      for (int at = 0; at < blocks.length; at++) {
        blocks[at] = new BlockLocation(HOSTS, HOSTS, at * size, Math.min(size, file.getLen() - at * size));
      }
      return blocks;
    }

    @Override
    public void setPermission(Path path, FsPermission mode) throws IOException {
      String letters = mode.getUserAction().SYMBOL + mode.getGroupAction().SYMBOL + mode.getOtherAction().SYMBOL;
      Files.setPosixFilePermissions(pathToFile(path).toPath(), PosixFilePermissions.fromString(letters));
    }
  }
}
