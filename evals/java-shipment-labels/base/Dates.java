import java.text.DateFormat;
import java.text.SimpleDateFormat;
import java.util.Date;
import java.util.Locale;

final class Dates {
    private static final DateFormat DAY = new SimpleDateFormat("dd MMM yyyy", Locale.UK);

    private Dates() {}

    static String day(Date date) {
        return DAY.format(date);
    }
}
