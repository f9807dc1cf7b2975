package freight

type Parcel struct {
	Grams    int
	Postcode string
}

type Quote struct {
	Carrier string
	Cents   int
}

// A Carrier answers or fails within thirty seconds.
type Carrier interface {
	Quote(Parcel) (Quote, error)
}
