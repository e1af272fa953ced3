package shop

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const queueName = "orders.placed"

func openQueue(host string) (*amqp.Channel, error) {
	connection, err := amqp.Dial("amqp://guest:guest@" + host + ":5672/")
	if err != nil {
		return nil, fmt.Errorf("connect to the queue: %w", err)
	}
	channel, err := connection.Channel()
	if err == nil {
		_, err = channel.QueueDeclare(queueName, false, false, false, false, nil)
	}
	if err != nil {
		return nil, errors.Join(err, connection.Close())
	}
	return channel, nil
}

type publisher struct {
	host    string
	mu      sync.Mutex
	channel *amqp.Channel
}

func (p *publisher) publish(ctx context.Context, order string) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.channel == nil || p.channel.IsClosed() {
		if p.channel, err = openQueue(p.host); err != nil {
			return err
		}
	}
	return p.channel.PublishWithContext(ctx, "", queueName, false, false, amqp.Publishing{Body: []byte(order)})
}

func (s *service) consume(ctx context.Context) {
	for ctx.Err() == nil {
		s.log.Error("consumer stopped", "error", s.ship(ctx))
		time.Sleep(time.Second)
	}
}

func (s *service) ship(ctx context.Context) error {
	channel, err := openQueue(s.Hosts["rabbitmq"])
	if err != nil {
		return err
	}
	if err := channel.Qos(2, 0, false); err != nil {
		return err
	}
	deliveries, err := channel.ConsumeWithContext(ctx, queueName, "", false, false, false, false, nil)
	if err != nil {
		return err
	}
	for delivery := range deliveries {
		began := time.Now()
		time.Sleep(3 * s.work)
		if err := errors.Join(s.misbehave(ctx), delivery.Ack(false)); err != nil {
			s.log.Error("shipment failed", "error", err)
		}
		s.metrics.jobs.WithLabelValues(queueName).Observe(time.Since(began).Seconds())
	}
	return errors.New("the channel was closed")
}
