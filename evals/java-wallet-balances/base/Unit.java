import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

public final class Unit {
    private static final Map<String, Unit> KNOWN = new ConcurrentHashMap<>();

    private final String code;

    private Unit(String code) {
        this.code = code;
    }

    public static Unit of(String code) {
        if (!code.matches("[A-Za-z]{3}")) {
            throw new IllegalArgumentException("not a currency code: " + code);
        }
        return KNOWN.computeIfAbsent(code.toUpperCase(Locale.ROOT), Unit::new);
    }

    @Override
    public String toString() {
        return code;
    }
}
