import java.sql.*;

/** Does with Hive's JDBC driver what a database tool does, and prints a line for each step. */
public class JdbcCheck {
  public static void main(String[] arguments) throws Exception {
    try (Connection connection = DriverManager.getConnection(arguments[0]);
        Statement statement = connection.createStatement()) {
      DatabaseMetaData catalog = connection.getMetaData();
      System.out.println(catalog.getDatabaseProductName() + " " + catalog.getDatabaseProductVersion());
      System.out.println(statement.execute("CREATE TABLE jdbc (id INT, price DECIMAL(5,2), at TIMESTAMP) COMMENT 'c'"));
      try (PreparedStatement insert = connection.prepareStatement("INSERT INTO jdbc VALUES (?, 1.5, ?)")) {
        insert.setInt(1, 7);
        insert.setString(2, "2024-03-01 10:00:00.5");
        insert.execute();
      }
      print(catalog.getSchemas(null, "def%"), "TABLE_SCHEM");
      print(catalog.getTables(null, "default", "jd%", new String[] {"TABLE"}), "TABLE_NAME", "REMARKS");
      print(catalog.getColumns(null, "default", "jdbc", null), "COLUMN_NAME", "DATA_TYPE", "COLUMN_SIZE");
      print(catalog.getFunctions(null, null, "lpad"), "FUNCTION_NAME");
      print(catalog.getPrimaryKeys(null, "default", "jdbc"), "COLUMN_NAME");

      ResultSet rows = statement.executeQuery("SELECT * FROM jdbc");
      ResultSetMetaData columns = rows.getMetaData();
      System.out.println(columns.getColumnLabel(2) + " " + columns.getColumnTypeName(2) + " " + columns.getScale(2));
      print(rows, "id", "price", "at");

      statement.setFetchSize(7);
      long sum = 0;
      for (rows = statement.executeQuery("SELECT posexplode(split(space(99), ' '))"); rows.next(); ) {
        sum += rows.getInt(1);
      }
      System.out.println(sum);
      try {
        statement.execute("SELECT * FROM nowhere");
      } catch (SQLException error) {
        System.out.println(error.getSQLState() + " " + error.getErrorCode());
      }
      statement.setQueryTimeout(1);
      try {
        statement.execute(arguments[1]);
      } catch (SQLTimeoutException error) {
        System.out.println("timed out");
      }
      System.out.println(connection.isValid(10) + " " + connection.getSchema());
    }
  }

  private static void print(ResultSet rows, String... names) throws SQLException {
    while (rows.next()) {
      StringBuilder line = new StringBuilder();
      for (String name : names) {
        line.append(rows.getObject(name)).append(' ');
      }
      System.out.println(line.toString().trim());
    }
  }
}
