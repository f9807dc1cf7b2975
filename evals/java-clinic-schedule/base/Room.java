import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

public final class Room {
    private final List<Appointment> appointments = new ArrayList<>();

    public synchronized boolean book(Appointment wanted) {
        if (appointments.stream().anyMatch(wanted::overlaps)) {
            return false;
        }
        return appointments.add(wanted);
    }

    /** Returns false if the patient has no such appointment. */
    public synchronized boolean cancel(Appointment appointment) {
        return appointments.remove(appointment);
    }

    public synchronized List<Appointment> agenda() {
        List<Appointment> sorted = new ArrayList<>(appointments);
        sorted.sort(Comparator.comparing(Appointment::start));
        return List.copyOf(sorted);
    }
}
