import java.util.ArrayList;
import java.util.List;

public final class Batch {
    private final List<Shipment> shipments;

    public Batch(List<Shipment> shipments) {
        this.shipments = List.copyOf(shipments);
    }

    public List<String> labels() {
        List<String> labels = new ArrayList<>();
        for (Shipment shipment : shipments) {
            if (!shipment.cancelled()) {
                labels.add(shipment.label());
            }
        }
        return List.copyOf(labels);
    }
}
