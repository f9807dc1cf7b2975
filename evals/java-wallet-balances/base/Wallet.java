import java.util.ArrayList;
import java.util.List;

public final class Wallet {
    private record Entry(Unit unit, long amount) {}

    private final List<Entry> entries = new ArrayList<>();

    public void post(String currency, long amount) {
        entries.add(new Entry(Unit.of(currency), amount));
    }

    public int size() {
        return entries.size();
    }
}
