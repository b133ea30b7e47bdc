package proxy

// A produceWalk finds the topics of a Produce v0-8 without decoding or copying
// its records.
type produceWalk struct {
	cursor
	transactional bool
	acks          int
	topics        int
	topicsAt      int // where the first topic starts, right after their count
	recordBytes   int // of the partitions passed so far
	fieldBytes    int // of the whole body, less its records
}

// walkProduce checks that f is exactly one Produce request within the limits,
// and returns a walk that stands before its first topic.
func walkProduce(h header, f *frame, limits *Limits) (produceWalk, error) {
	w := produceWalk{cursor: cursor{frame: f, at: h.bodyAt, end: h.size}}
	if h.version >= 3 {
		w.transactional = w.skipNullable(w.int16())
	}
	w.acks = w.int16()
	w.skip(4) // the timeout
	w.topics = w.count()
	w.topicsAt = w.at

	count := tally{topics: w.topics}
	for i := 0; i < w.topics && !w.bad; i++ {
		if err := count.check(limits); err != nil {
			return w, err
		}
		w.skip(w.int16()) // the name
		count.partitions += w.skipPartitions(nil)
	}
	if w.bad || w.at != w.end {
		return w, clientFault(malformed, "the fields of a Produce v%d request do not add up to its %d bytes", h.version, h.size-sizeLen)
	}
	w.at, w.fieldBytes = w.topicsAt, h.size-h.bodyAt-w.recordBytes
	return w, count.check(limits)
}

// skipPartitions moves past the partitions that follow a topic's name, shows
// each index to visit if that is set, and returns their number.
func (w *produceWalk) skipPartitions(visit func(index int32)) int {
	n := w.count()
	for i := 0; i < n && !w.bad; i++ {
		index := int32(w.int32())
		if size := w.int32(); w.skipNullable(size) {
			w.recordBytes += size
		}
		if visit != nil {
			visit(index)
		}
	}
	return n
}
