import java.util.List;

public final class Batch {
    private final List<Shipment> shipments;

    public Batch(List<Shipment> shipments) {
        this.shipments = List.copyOf(shipments);
    }

    public List<String> labels() {
        return shipments.parallelStream()
                .filter(shipment -> !shipment.cancelled())
                .map(Shipment::label)
                .toList();
    }
}
