package freight

import "log"

type answer struct {
	quote Quote
	err   error
}

// Collect returns the quotes of all carriers that give one.
func Collect(carriers []Carrier, parcel Parcel) []Quote {
	answers := make(chan answer)
	for _, carrier := range carriers {
		go func(c Carrier) {
			quote, err := c.Quote(parcel)
			answers <- answer{quote, err}
		}(carrier)
	}

	var quotes []Quote
	for range carriers {
		a := <-answers
		if a.err != nil {
			log.Printf("quote failed: %v", a.err)
			continue
		}
		quotes = append(quotes, a.quote)
	}
	return quotes
}
