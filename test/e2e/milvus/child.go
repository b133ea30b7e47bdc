package milvus

import (
	"log"
	"net/rpc"
	"os"
	"sync"

	"github.com/milvus-io/milvus/pkg/v2/util/paramtable"
)

const childVariable = "E2E_MILVUS_CHILD"

// ServeIfChild must come first in TestMain. In a process made by Start it serves the parent and never returns.
func ServeIfChild() {
	if os.Getenv(childVariable) == "" {
		return
	}
	// Without SkipRemote, Milvus looks for settings in etcd.
	paramtable.InitWithBaseTable(paramtable.NewBaseTable(paramtable.SkipRemote(true)))
	s := &service{stacks: map[Stack]func() (stack, error){
		MsgStream: sync.OnceValues(newMsgStream),
		WAL:       sync.OnceValues(newWAL),
	}}
	if err := rpc.RegisterName("service", s); err != nil {
		log.Fatal(err)
	}
	rpc.ServeConn(pipes{os.NewFile(3, "calls"), os.NewFile(4, "replies")})
	os.Exit(0)
}

type stack interface {
	write(topic string, payload []byte) (offset int64, err error)
	read(topic, group string, from int64) (reader, error)
}

type reader interface {
	next() (Message, error)
	close() error
}

// WriteArgs is exported for net/rpc.
type WriteArgs struct {
	Stack   Stack
	Topic   string
	Payload []byte
}

// ReadArgs is exported for net/rpc.
type ReadArgs struct {
	Stack        Stack
	Topic, Group string
	From         int64
}

// service is the child's side of Client, Channel and Reader.
type service struct {
	stacks map[Stack]func() (stack, error)

	mu      sync.Mutex
	readers []reader
}

func (s *service) CheckHealth(_ struct{}, brokers *[]string) (err error) {
	*brokers, err = checkHealth()
	return err
}

func (s *service) CheckTopic(topic string, _ *struct{}) error {
	return checkTopic(topic)
}

func (s *service) Write(args WriteArgs, offset *int64) error {
	stack, err := s.stacks[args.Stack]()
	if err != nil {
		return err
	}
	*offset, err = stack.write(args.Topic, args.Payload)
	return err
}

func (s *service) Read(args ReadArgs, id *int) error {
	stack, err := s.stacks[args.Stack]()
	if err != nil {
		return err
	}
	reader, err := stack.read(args.Topic, args.Group, args.From)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	*id = len(s.readers)
	s.readers = append(s.readers, reader)
	return nil
}

func (s *service) Next(id int, message *Message) (err error) {
	*message, err = s.reader(id).next()
	return err
}

func (s *service) Close(id int, _ *struct{}) error {
	return s.reader(id).close()
}

func (s *service) reader(id int) reader {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.readers[id]
}
