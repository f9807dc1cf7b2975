import java.time.Duration;
import java.time.Instant;

public record Appointment(long patientId, Instant start) {
    private static final Duration LENGTH = Duration.ofMinutes(20);

    public Instant end() {
        return start.plus(LENGTH);
    }

    public boolean overlaps(Appointment other) {
        return start.isBefore(other.end()) && other.start.isBefore(end());
    }

    @Override
    public String toString() {
        return start + " to " + end();
    }
}
