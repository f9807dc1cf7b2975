import java.util.HashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.UnaryOperator;

public final class Catalog {
    private final Map<String, Product> products;
    private final Map<String, String> labels = new HashMap<>();

    public Catalog(Map<String, Product> products) {
        this.products = new HashMap<>(products);
    }

    public synchronized String label(String sku) {
        return labels.computeIfAbsent(sku, key -> find(key).label());
    }

    private Product find(String sku) {
        Product product = products.get(sku);
        if (product == null) {
            throw new NoSuchElementException(sku);
        }
        return product;
    }

    public synchronized void restock(String sku, int units) {
        update(sku, product -> product.withStock(product.stock() + units));
    }

    public synchronized void reprice(String sku, int cents) {
        update(sku, product -> product.withCents(cents));
    }

    private void update(String sku, UnaryOperator<Product> change) {
        products.put(sku, change.apply(find(sku)));
    }
}
