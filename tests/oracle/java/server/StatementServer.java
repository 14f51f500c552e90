import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Schema;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.processors.CommandProcessorFactory;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * Answers each JSON line of standard input with one JSON line. It is Java 8, and calls by name
 * whatever differs between Hive's releases, so that one source serves them all.
 */
public final class StatementServer {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static SessionState session;

  public static void main(String[] schemaScripts) throws Exception {
    PrintStream answers = new PrintStream(System.out, true, "UTF-8");
    System.setOut(System.err);
    // Hive 4 makes no transactional table, and fails some LIMITs, unless it takes itself for a server.
    HiveConf.setLoadHiveServer2Config(true);
    for (String script : schemaScripts) {
      createMetastore(script);
    }
    startSession();
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      JsonNode request = JSON.readTree(line);
      Map<String, Object> answer = new LinkedHashMap<>();
      try {
        if (request.has("sql")) {
          run(request.get("sql").asText().trim(), answer);
        } else if (request.has("port")) {
          Class.forName("LoopbackHiveServer")
              .getMethod("start", String.class, String.class)
              .invoke(null, request.get("port").asText(), request.get("httpPort").asText());
        } else {
          reset();
        }
      } catch (Throwable failure) {
        answer.put("error", failure + rootCause(failure));
      }
      answers.println(JSON.writeValueAsString(answer));
    }
    Runtime.getRuntime().halt(0);
  }

  private static void createMetastore(String script) throws Exception {
    String text = new String(java.nio.file.Files.readAllBytes(java.nio.file.Paths.get(script)), "UTF-8");
    try (Connection derby = DriverManager.getConnection("jdbc:derby:memory:metastore;create=true")) {
      for (String statement : text.replaceAll("--.*", "").split(";")) {
        if (!statement.trim().isEmpty()) {
          derby.createStatement().execute(statement);
        }
      }
    }
  }

  private static void startSession() {
    session = SessionState.start(new SessionState(new HiveConf(SessionState.class)));
  }

  /** Hive's messages often leave out what went wrong. */
  private static String rootCause(Throwable failure) {
    Throwable root = failure == null ? null : ExceptionUtils.getRootCause(failure);
    return root == null ? "" : "\nCaused by: " + root;
  }

  private static void reset() throws Exception {
    session.close();
    startSession();
    Hive metastore = Hive.get(session.getConf());
    // Materialized views go first: they hold on to the tables that they read.
    for (String database : metastore.getAllDatabases()) {
      for (String table : metastore.getAllTables(database)) {
        if (metastore.getTable(database, table).getTableType().name().equals("MATERIALIZED_VIEW")) {
          run("DROP MATERIALIZED VIEW `" + database + "`.`" + table + "`", new LinkedHashMap<>());
        }
      }
    }
    for (String database : metastore.getAllDatabases()) {
      if (!database.equals("default")) {
        metastore.dropDatabase(database, true, true, true);
      }
    }
    for (String table : metastore.getAllTables("default")) {
      // An index's table can only go with the table that it indexes.
      if (!table.startsWith("default__")) {
        metastore.dropTable("default", table, true, true, true);
      }
    }
  }

  private static void run(String sql, Map<String, Object> answer) throws Exception {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    redirect(printed, "out", "childOut");
    redirect(log, "err", "childErr", "info");
    String[] words = sql.split("\\s+");
    Object processor = CommandProcessorFactory.get(words, session.getConf());
    boolean isQuery = processor.getClass().getSimpleName().endsWith("Driver");
    List<String> rows = new ArrayList<>();
    List<List<String>> schema = new ArrayList<>();
    if (words[0].equalsIgnoreCase("dfs")) {
      System.setOut(session.out);
    }
    String error = errorOf(processor, isQuery ? sql : sql.substring(words[0].length()).trim());
    System.setOut(System.err);
    if (!isQuery) {
      new BufferedReader(new StringReader(printed.toString("UTF-8"))).lines().forEach(rows::add);
    } else {
      try {
        if (error == null) {
          fetch(processor, rows, schema);
        }
      } finally {
        call(processor, "close");
      }
    }
    if (error != null) {
      answer.put("error", error);
    } else if (sql.matches("(?is)alter\\s+table.*\\scompact\\s+['\"].*")) {
      runOnce("Worker");
      runOnce("Cleaner");
    }
    answer.put("schema", schema);
    answer.put("rows", rows);
    answer.put("log", log.toString("UTF-8"));
  }

  /** Runs a command. Hive 4 throws its refusals, where earlier releases return them. */
  private static String errorOf(Object processor, String command) throws Exception {
    try {
      Object response = call(processor, "run", command);
      boolean refused = find(response, "getResponseCode") != null && !call(response, "getResponseCode").equals(0);
      return refused ? call(response, "getErrorMessage") + rootCause((Throwable) call(response, "getException")) : null;
    } catch (Exception refusal) {
      return refusal.getMessage() + rootCause(refusal);
    }
  }

  private static void fetch(Object driver, List<String> rows, List<List<String>> schema) throws Exception {
    for (List<String> batch = new ArrayList<>(); (Boolean) call(driver, "getResults", batch); batch.clear()) {
      rows.addAll(batch);
    }
    Schema columns = (Schema) call(driver, "getSchema");
    if (call(driver, "getFetchTask") != null && columns.getFieldSchemas() != null) {
      for (FieldSchema field : columns.getFieldSchemas()) {
        schema.add(Arrays.asList(field.getName(), field.getType()));
      }
    }
  }

  /** One round of a compactor thread, which a cluster would run in the background. */
  private static void runOnce(String name) throws Exception {
    Object thread = Class.forName("org.apache.hadoop.hive.ql.txn.compactor." + name).getConstructor().newInstance();
    AtomicBoolean stop = new AtomicBoolean(true);
    call(thread, "setConf", new HiveConf(session.getConf()));
    Object[] arguments = find(thread, "init", stop) != null ? new Object[] {stop} : new Object[] {stop, stop};
    call(thread, "init", arguments);
    ((Thread) thread).start();
    ((Thread) thread).join();
  }

  private static void redirect(OutputStream target, String... streams) throws Exception {
    for (String name : streams) {
      Field field = SessionState.class.getField(name);
      field.set(
          session,
          field.getType().getConstructor(OutputStream.class, boolean.class, String.class).newInstance(target, true, "UTF-8"));
    }
  }

  private static Method find(Object target, String name, Object... arguments) {
    return Arrays.stream(target.getClass().getMethods())
        .filter(method -> method.getName().equals(name) && method.getParameterCount() == arguments.length)
        .findFirst()
        .orElse(null);
  }

  private static Object call(Object target, String name, Object... arguments) throws Exception {
    try {
      Method method = find(target, name, arguments);
      method.setAccessible(true);
      return method.invoke(target, arguments);
    } catch (InvocationTargetException wrapped) {
      throw wrapped.getCause() instanceof Exception ? (Exception) wrapped.getCause() : wrapped;
    }
  }
}
