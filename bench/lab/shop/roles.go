package shop

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	_ "github.com/go-sql-driver/mysql" // The catalog's driver.
	_ "github.com/jackc/pgx/v5/stdlib" // The driver of checkout and inventory.
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/redis/go-redis/v9"
)

// assume gives the service the behaviour of its role.
func (s *service) assume(ctx context.Context) error {
	s.handle = func(context.Context, *http.Request) error { return nil }
	switch s.Role {
	case "storefront":
		s.handle = s.storefront
	case "catalog":
		return s.catalog()
	case "checkout":
		return s.checkout()
	case "inventory":
		return s.inventory()
	case "shipping":
		go s.consume(ctx)
	}
	return nil
}

func (s *service) storefront(ctx context.Context, r *http.Request) error {
	if r.URL.Path == "/buy" {
		order := fmt.Sprint("?order=", rand.Int64())
		if err := s.call(ctx, "checkout", "/orders"+order); err != nil {
			return err
		}
		return s.call(ctx, "inventory", "/reservations"+order)
	}
	if err := s.call(ctx, "catalog", "/products"); err != nil {
		return err
	}
	return s.call(ctx, "inventory", "/stock")
}

func (s *service) open(driver, address, name string) (*sql.DB, error) {
	db, err := sql.Open(driver, address)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(10)
	db.SetMaxIdleConns(3)
	db.SetConnMaxLifetime(8 * time.Second)
	s.borrow = func(ctx context.Context) (io.Closer, error) { return db.Conn(ctx) }
	return db, s.metrics.registry.Register(collectors.NewDBStatsCollector(db, name))
}

func (s *service) catalog() error {
	// Few workers and much work make this the service that demand outgrows first.
	s.workers, s.work = make(chan struct{}, 2), 45*time.Millisecond
	db, err := s.open("mysql", "shop:shop@tcp("+s.Hosts["mariadb"]+":3306)/shop?interpolateParams=true", "products")
	cache := redis.NewClient(&redis.Options{Addr: s.Hosts["redis"] + ":6379", MaxRetries: -1, ConnMaxLifetime: 8 * time.Second})
	s.handle = func(ctx context.Context, _ *http.Request) error {
		product := rand.IntN(60)
		key := fmt.Sprint("page:", product)
		if err := cache.Get(ctx, key).Err(); errors.Is(err, redis.Nil) {
			// The sleep stands for the costly query that a page is cached to avoid.
			if _, err := db.ExecContext(ctx, "SELECT SLEEP(0.45)"); err != nil {
				return fmt.Errorf("build page: %w", err)
			}
			cache.Set(ctx, key, strings.Repeat("x", 60_000), 0)
		} else if err != nil {
			return fmt.Errorf("read cache: %w", err)
		}
		var price int
		if err := db.QueryRowContext(ctx, "SELECT price FROM prices WHERE product = ?", product).Scan(&price); err != nil {
			return fmt.Errorf("read price: %w", err)
		}
		return s.store("thumbnail")
	}
	return err
}

func (s *service) checkout() error {
	db, err := s.open("pgx", "postgres://shop@"+s.Hosts["pgbouncer"]+":6432/shop?sslmode=disable&default_query_exec_mode=simple_protocol", "orders")
	queue := &publisher{host: s.Hosts["rabbitmq"]}
	s.handle = func(ctx context.Context, r *http.Request) error {
		if err := s.call(ctx, "tax", "/rates"); err != nil {
			return err
		}
		if err := s.call(ctx, "payments", "/charges"); err != nil {
			return err
		}
		order := r.URL.Query().Get("order")
		if _, err := db.ExecContext(ctx, "INSERT INTO orders VALUES ($1)", order); err != nil {
			return fmt.Errorf("save order: %w", err)
		}
		if err := s.store("receipt"); err != nil {
			return err
		}
		return queue.publish(ctx, order)
	}
	return err
}

func (s *service) inventory() error {
	db, err := s.open("pgx", "postgres://shop@"+s.Hosts["replica"]+":5432/shop?sslmode=disable", "stock")
	s.handle = func(ctx context.Context, r *http.Request) error {
		order, count := r.URL.Query().Get("order"), 0
		if order == "" {
			return db.QueryRowContext(ctx, "SELECT count(*) FROM stock").Scan(&count)
		}
		for range 8 {
			if err := db.QueryRowContext(ctx, "SELECT count(*) FROM orders WHERE id = $1", order).Scan(&count); err != nil || count > 0 {
				return err
			}
			time.Sleep(100 * time.Millisecond)
		}
		return fmt.Errorf("order %s was not found", order)
	}
	return err
}

// store needs free space for a moment, and leaves none used.
func (s *service) store(kind string) error {
	path := filepath.Join(s.Volume, fmt.Sprintf("%s-%d", kind, rand.Uint32()))
	defer os.Remove(path)
	return os.WriteFile(path, make([]byte, 16<<10), 0o600)
}
