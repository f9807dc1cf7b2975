import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;

public final class ReturnTable {
    private final Connection connection;

    public ReturnTable(Connection connection) {
        this.connection = connection;
    }

    boolean move(long id, Status from, Status to) throws SQLException {
        String sql = "UPDATE order_returns SET status = ? WHERE id = ? AND status = ?";
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setString(1, to.name());
            statement.setLong(2, id);
            statement.setString(3, from.name());
            return statement.executeUpdate() == 1;
        }
    }
}
