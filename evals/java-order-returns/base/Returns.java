import java.sql.SQLException;

public final class Returns {
    private final ReturnTable table;

    public Returns(ReturnTable table) {
        this.table = table;
    }

    public boolean receive(long id) throws SQLException {
        return table.move(id, Status.REQUESTED, Status.RECEIVED);
    }

    public boolean refund(long id) throws SQLException {
        return table.move(id, Status.RECEIVED, Status.REFUNDED);
    }
}
