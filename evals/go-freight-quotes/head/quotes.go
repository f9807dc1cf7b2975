package freight

import (
	"log"
	"time"
)

const patience = 2 * time.Second

type answer struct {
	quote Quote
	err   error
}

// Collect returns the quotes of the carriers that give one in time.
func Collect(carriers []Carrier, parcel Parcel) []Quote {
	answers := make(chan answer)
	for _, carrier := range carriers {
		go func(c Carrier) {
			quote, err := c.Quote(parcel)
			answers <- answer{quote, err}
		}(carrier)
	}

	deadline := time.NewTimer(patience)
	defer deadline.Stop()
	var quotes []Quote
	for range carriers {
		var a answer
		select {
		case a = <-answers:
		case <-deadline.C:
			return quotes
		}
		if a.err != nil {
			log.Printf("quote failed: %v", a.err)
			continue
		}
		quotes = append(quotes, a.quote)
	}
	return quotes
}
