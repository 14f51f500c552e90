import java.text.DateFormatSymbols;
import java.util.Locale;
import java.util.TimeZone;

/** Prints each zone's id, its offset and daylight saving in seconds, and its four names, in the order that Java tries them. */
public final class ZoneNames {
  public static void main(String[] args) {
    for (String[] row : DateFormatSymbols.getInstance(Locale.US).getZoneStrings()) {
      TimeZone zone = TimeZone.getTimeZone(row[0]);
      System.out.printf("%s\t%d\t%d", row[0], zone.getRawOffset() / 1000, zone.getDSTSavings() / 1000);
      System.out.printf("\t%s\t%s\t%s\t%s%n", row[1], row[2], row[3], row[4]);
    }
  }
}
