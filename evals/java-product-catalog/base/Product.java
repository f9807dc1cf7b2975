public record Product(String title, int cents, int stock) {
    Product withCents(int value) {
        return new Product(title, value, stock);
    }

    Product withStock(int value) {
        return new Product(title, cents, value);
    }

    String label() {
        return String.format("%s %d.%02d", title, cents / 100, cents % 100);
    }
}
