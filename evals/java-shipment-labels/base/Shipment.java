import java.util.Date;

public record Shipment(String tracking, String postcode, Date due, boolean cancelled) {
    String label() {
        return String.join("\n", tracking, postcode, "Deliver by " + Dates.day(due));
    }
}
