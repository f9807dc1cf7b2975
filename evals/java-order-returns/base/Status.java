public enum Status {
    REQUESTED,
    RECEIVED,
    REFUNDED
}
