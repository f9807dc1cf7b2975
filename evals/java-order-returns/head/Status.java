public enum Status {
    REQUESTED,
    AWAITING_INSPECTION,
    RECEIVED,
    REFUNDED
}
