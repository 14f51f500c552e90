import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.stream.Stream;
import javax.servlet.Servlet;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hive.service.Service;
import org.apache.hive.service.cli.thrift.ThriftCLIService;
import org.apache.hive.service.cli.thrift.ThriftHttpServlet;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.hive.service.server.HiveServer2;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;

/** HiveServer2 on 127.0.0.1 alone, with both its transports. It takes any user and password. */
public final class LoopbackHiveServer {
  private static final String HOST = "127.0.0.1";

  public static void start(String port, String httpPort) throws Exception {
    HiveConf conf = new HiveConf(SessionState.class);
    conf.set("hive.server2.thrift.port", port);
    conf.set("hive.server2.thrift.bind.host", HOST);
    conf.set("hive.server2.webui.port", "-1");
    conf.set("hive.server2.enable.doAs", "false");
    HiveServer2 server = new HiveServer2();
    server.init(conf);
    for (Service service : server.getServices()) {
      if (service instanceof ThriftCLIService) {
        // Hive 3.1 ignores its setting for this, and would listen on every address.
        Field host = ThriftCLIService.class.getDeclaredField("hiveHost");
        host.setAccessible(true);
        host.set(service, HOST);
        serveHttp((ThriftCLIService) service, conf, Integer.parseInt(httpPort));
      }
    }
    server.start();
  }

  /** Hive's own servlet. Hive's web server for it would listen on every address. */
  private static void serveHttp(ThriftCLIService service, HiveConf conf, int port) throws Exception {
    Object[] known = {new TCLIService.Processor<>(service), new TBinaryProtocol.Factory(), "NONE", conf};
    Constructor<?> servlet = ThriftHttpServlet.class.getConstructors()[0]; // Its parameters differ by release.
    Object[] arguments =
        Stream.of(servlet.getParameterTypes())
            .map(type -> Arrays.stream(known).filter(type::isInstance).findFirst().orElse(null))
            .toArray();
    ServletContextHandler context = new ServletContextHandler(ServletContextHandler.SESSIONS);
    context.addServlet(new ServletHolder((Servlet) servlet.newInstance(arguments)), "/cliservice/*");
    Server web = new Server(new InetSocketAddress(HOST, port));
    web.setHandler(context);
    web.start();
  }
}
