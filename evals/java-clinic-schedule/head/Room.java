import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;

public final class Room {
    private final Collection<Appointment> appointments =
            new TreeSet<>(Comparator.comparing(Appointment::start));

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
        return List.copyOf(appointments);
    }
}
