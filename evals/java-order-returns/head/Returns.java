import java.sql.SQLException;

public final class Returns {
    private final ReturnTable table;

    public Returns(ReturnTable table) {
        this.table = table;
    }

    public boolean receive(long id) throws SQLException {
        return receive(id, false);
    }

    public boolean receive(long id, boolean damaged) throws SQLException {
        Status next = damaged ? Status.AWAITING_INSPECTION : Status.RECEIVED;
        return table.move(id, Status.REQUESTED, next);
    }

    public boolean finishInspection(long id) throws SQLException {
        return table.move(id, Status.AWAITING_INSPECTION, Status.RECEIVED);
    }

    public boolean refund(long id) throws SQLException {
        return table.move(id, Status.RECEIVED, Status.REFUNDED);
    }
}
