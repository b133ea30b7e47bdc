package milvus

// A Stack is one of Milvus's two ways to use Kafka.
type Stack string

const (
	MsgStream Stack = "msgstream" // up to 2.5
	WAL       Stack = "wal"       // from 2.6
)

// Stacks lists them all.
var Stacks = []Stack{MsgStream, WAL}

// Earliest is the offset that reads a topic from its start.
const Earliest = -1

// A Message is what a Reader delivers.
type Message struct {
	Offset  int64
	Payload []byte
}

// A Channel is a topic as one stack sees it.
type Channel struct {
	client *Client
	stack  Stack
	topic  string
}

// Channel returns a topic to write or read. It sends nothing to Kafka yet.
func (c *Client) Channel(stack Stack, topic string) Channel {
	return Channel{c, stack, topic}
}

// Write returns once Kafka has acknowledged the message or Milvus has given up.
func (ch Channel) Write(payload []byte) (offset int64, err error) {
	return call[int64](ch.client, "Write", WriteArgs{ch.stack, ch.topic, payload})
}

// Read starts reading at an offset, as a member of no group but under a group's id, as Milvus does.
func (ch Channel) Read(group string, from int64) (Reader, error) {
	id, err := call[int](ch.client, "Read", ReadArgs{ch.stack, ch.topic, group, from})
	return Reader{ch.client, id}, err
}

// A Reader is a msgstream consumer or a WAL scanner.
type Reader struct {
	client *Client
	id     int
}

// Next waits for the next message.
func (r Reader) Next() (Message, error) {
	return call[Message](r.client, "Next", r.id)
}

// Close leaves as Milvus does, which for a scanner includes a commit of its offset.
func (r Reader) Close() error {
	_, err := call[struct{}](r.client, "Close", r.id)
	return err
}
