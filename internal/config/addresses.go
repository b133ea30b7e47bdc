package config

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

var hostName = regexp.MustCompile(`^[\w.-]{1,253}$`)

func isHost(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil || hostName.MatchString(text)
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func isWildcard(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }

// splitAddress takes host:port apart; the host may be empty.
func splitAddress(address string) (host string, port int, ok bool) {
	host, portText, err := net.SplitHostPort(address)
	n, portErr := strconv.ParseUint(portText, 10, 16)
	return host, int(n), err == nil && portErr == nil && (host == "" || isHost(host))
}

func host(into *string) parser {
	return trimmed(func(text string) error {
		if *into = text; text != "" && (!isHost(text) || isWildcard(text)) {
			return errors.New("a host name or IP address that can be dialled, without a port")
		}
		return nil
	})
}

func listenAddress(into *string) parser {
	return trimmed(func(text string) error {
		if _, _, ok := splitAddress(text); !ok {
			return errors.New("host:port or :port")
		}
		*into = text
		return nil
	})
}

func loopbackAddress(into *string) parser {
	return trimmed(func(text string) error {
		if host, _, ok := splitAddress(text); !ok || !isLoopback(host) {
			return errors.New("a loopback address, such as 127.0.0.1:6060")
		}
		*into = text
		return nil
	})
}

func brokers(into *[]string) parser {
	return func(given []string) error {
		*into = splitCommas(given)
		for _, address := range *into {
			if host, port, ok := splitAddress(address); !ok || host == "" || port == 0 {
				return errors.New("host:port for each broker, such as kafka:9092, with no scheme or credentials")
			}
		}
		return nil
	}
}

// brokerPorts takes entries as id=port, which is also what the file's {id, port} become.
func brokerPorts(into *map[int32]int) parser {
	return func(given []string) error {
		*into = map[int32]int{}
		taken := map[uint64]bool{}
		for _, entry := range splitCommas(given) {
			idText, portText, _ := strings.Cut(entry, "=")
			id, idErr := strconv.ParseUint(strings.TrimSpace(idText), 10, 31)
			port, portErr := strconv.ParseUint(strings.TrimSpace(portText), 10, 16)
			if idErr != nil || portErr != nil || port == 0 {
				return errors.New("entries such as {id: 7, port: 24100}, or 7=24100 in a variable")
			}
			if _, twice := (*into)[int32(id)]; twice || taken[port] {
				return errors.New("each broker id and each port once")
			}
			(*into)[int32(id)], taken[port] = int(port), true
		}
		return nil
	}
}

func tokenURL(into *string) parser {
	return optional(trimmed(func(text string) error {
		u, err := url.Parse(text)
		if err != nil || u.Host == "" || u.User != nil || u.Scheme != "https" && (u.Scheme != "http" || !isLoopback(u.Hostname())) {
			return errors.New("an https URL (http only on loopback) with no credentials in it")
		}
		*into = text
		return nil
	}))
}
