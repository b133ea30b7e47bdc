package config

import (
	"strconv"

	"go.uber.org/zap/zapcore"

	"github.com/topicgate/topicgate/internal/upstream"
	"github.com/topicgate/topicgate/policy"
	"github.com/topicgate/topicgate/proxy"
)

// settings is the one table of keys, defaults and where each value goes.
func (c *Config) settings() []Setting {
	tls, sasl, oauth := &c.Kafka.TLS, &c.Kafka.SASL, &c.Kafka.SASL.OAuth
	scheme, shipped := &c.policy.Scheme, policy.DefaultScheme()
	limits, limit := &c.Limits, proxy.DefaultLimits()
	row := func(key, fallback string, parse parser, help string) Setting {
		return Setting{Key: key, Default: fallback, Help: help, parse: parse}
	}
	flag := func(name string, s Setting) Setting { s.Flag = name; return s }
	secret := func(s Setting) Setting { s.secret = true; return s }
	itoa := strconv.Itoa

	return []Setting{
		flag("listen", row("listen.address", proxy.DefaultAddress, listenAddress(&c.Listen.Address), "address to give Milvus as its kafka.brokerList")),
		row("listen.broker_port_base", itoa(proxy.DefaultBrokerPortBase), number(&c.Listen.BrokerPortBase, 65535), "broker N is served on this port plus N"),
		row("listen.broker_ports", "", brokerPorts(&c.Listen.BrokerPorts), "ports for single brokers, in place of that rule"),
		row("listen.advertised_host", "", host(&c.Listen.AdvertisedHost), "host that clients are told to dial; by default that of listen.address"),
		row("listen.lend_credentials", "false", boolean(&c.Listen.LendCredentials), "serve beyond loopback although topicgate holds credentials"),

		flag("brokers", row("kafka.brokers", "", brokers(&c.Kafka.Brokers), "the real cluster's bootstrap addresses, as host:port")),
		row("kafka.probe_interval", proxy.DefaultProbeInterval.String(), interval(&c.ProbeInterval), "how often topicgate checks on the cluster by itself"),
		row("kafka.tls.enabled", "false", boolean(&tls.Enabled), "speak TLS to the brokers"),
		row("kafka.tls.ca_file", "", text(&tls.CAFile), "PEM certificates to trust in place of the system's"),
		row("kafka.tls.cert_file", "", text(&tls.CertFile), "PEM client certificate, for mutual TLS"),
		row("kafka.tls.key_file", "", text(&tls.KeyFile), "PEM key of the client certificate"),
		row("kafka.tls.server_name", "", host(&tls.ServerName), "name to verify in place of each broker's own"),
		row("kafka.tls.insecure_skip_verify", "false", boolean(&tls.InsecureSkipVerify), "accept any certificate"),
		row("kafka.sasl.mechanism", "", oneOf(&sasl.Mechanism, "", upstream.Plain, upstream.ScramSHA256, upstream.ScramSHA512, upstream.OAuthBearer, upstream.Passthrough),
			"PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER for topicgate's own login, passthrough for the client's"),
		row("kafka.sasl.username", "", text(&sasl.Username.Value), "user name for PLAIN and SCRAM"),
		row("kafka.sasl.username_file", "", text(&sasl.Username.File), "file that holds the user name"),
		secret(row("kafka.sasl.password", "", text(&sasl.Password.Value), "password for PLAIN and SCRAM")),
		row("kafka.sasl.password_file", "", text(&sasl.Password.File), "file that holds the password"),
		row("kafka.sasl.oauth.token_file", "", text(&oauth.TokenFile), "file that holds a bearer token"),
		row("kafka.sasl.oauth.token_url", "", tokenURL(&oauth.TokenURL), "endpoint that issues tokens for client credentials"),
		row("kafka.sasl.oauth.client_id", "", text(&oauth.ClientID), "OAuth client id"),
		secret(row("kafka.sasl.oauth.client_secret", "", text(&oauth.ClientSecret.Value), "OAuth client secret")),
		row("kafka.sasl.oauth.client_secret_file", "", text(&oauth.ClientSecret.File), "file that holds the client secret"),
		row("kafka.sasl.oauth.scopes", "", list(&oauth.Scopes), "scopes to ask for"),
		row("kafka.sasl.oauth.ca_file", "", text(&oauth.CAFile), "PEM certificates to trust for the token endpoint in place of the system's"),
		row("kafka.sasl.oauth.extensions", "", pairs(&oauth.Extensions), "SASL extensions, each as name=value"),

		flag("milvus-config", row("milvus.config_files", "", list(&c.MilvusFiles), "Milvus's own YAML files, later ones winning")),
		flag("milvus-version", row(policy.SettingVersion, "", version(&scheme.Version), "Milvus release, such as 2.5, to admit only the topics that it uses")),
		flag("cluster", row(policy.SettingCluster, shipped.Cluster, text(&scheme.Cluster), "Milvus's msgChannel.chanNamePrefix.cluster")),
		flag("dml-channels", row(policy.SettingDMLChannels, itoa(shipped.DMLChannels), number(&scheme.DMLChannels, policy.MaxDMLChannels), "Milvus's rootCoord.dmlChannelNum")),
		row(policy.SettingDMLName, shipped.DMLName, text(&scheme.DMLName), "Milvus's msgChannel.chanNamePrefix.rootCoordDml"),
		row(policy.SettingDeltaName, shipped.DeltaName, text(&scheme.DeltaName), "Milvus's msgChannel.chanNamePrefix.rootCoordDelta"),
		row(policy.SettingTimeTickName, shipped.TimeTickName, text(&scheme.TimeTickName), "Milvus's msgChannel.chanNamePrefix.dataCoordTimeTick"),
		row(policy.SettingReplicateName, shipped.ReplicateName, text(&scheme.ReplicateName), "Milvus's msgChannel.chanNamePrefix.replicateMsg"),
		row(policy.SettingTimeTickByRPC, "true", boolean(&scheme.TimeTickByRPC), "Milvus's dataNode.timetick.byRPC"),
		row(policy.SettingPreCreated, "", list(&scheme.PreCreated), "Milvus's common.preCreatedTopic.names, which replace the DML pool"),
		row(policy.SettingPreCreatedTimeTick, "", text(&scheme.PreCreatedTimeTick), "Milvus's common.preCreatedTopic.timeticker"),

		flag("mode", row("policy.mode", string(proxy.Enforce), oneOf(&c.Rules.Mode, proxy.Enforce, proxy.Audit), "enforce, or audit to only log what would be refused")),
		row(policy.SettingAllow, "", list(&c.policy.Allow), "further exact names"),
		row(policy.SettingAllowPatterns, "", verbatimList(&c.policy.AllowPatterns), "RE2 expressions, matched against the whole name"),
		row(policy.SettingDeny, "", list(&c.policy.Deny), "exact names to refuse; beats every allow"),
		row("policy.deny_as_invalid_topic", "false", boolean(&c.Rules.DenyAsInvalidTopic), "refuse a name with error 17 in place of 29"),
		row("policy.create_existing_fails", "false", boolean(&c.Rules.CreateExistingFails), "answer CreateTopics of a provisioned topic with error 36 in place of success"),

		flag("admin", row("admin.address", ":9464", optional(listenAddress(&c.Admin.Address)), "address of the probes and metrics; empty for none")),
		row("admin.pprof_address", "", optional(loopbackAddress(&c.Admin.PprofAddress)), "loopback address for Go profiling; empty for none"),
		row("audit.path", Stdout, required(text(&c.Audit.Path)), "stdout, or a file to append to and reopen on SIGHUP"),
		row("audit.fold_interval", "10s", interval(&c.Audit.FoldInterval), "how long repeats are counted before they get a line"),
		flag("log-level", row("log.level", "info", oneOf(&c.Log.Level, zapcore.DebugLevel, zapcore.InfoLevel, zapcore.WarnLevel, zapcore.ErrorLevel), "debug, info, warn or error")),
		flag("log-format", row("log.format", "json", oneOf(&c.Log.Format, "json", "console"), "json, or console for people")),
		row("reload.interval", "1s", duration(&c.ReloadInterval), "how often the files are checked for changes; 0 for SIGHUP only"),
		row("shutdown.delay", "0s", duration(&c.Shutdown.Delay), "how long to keep serving after SIGTERM"),
		row("shutdown.timeout", "20s", interval(&c.Shutdown.Timeout), "how long requests in flight then get to finish"),

		row("limits.produce_bytes", showSize(limit.ProduceBytes), size(&limits.ProduceBytes), "size of a Produce request"),
		row("limits.request_bytes", showSize(limit.RequestBytes), size(&limits.RequestBytes), "size of any other request"),
		row("limits.response_bytes", showSize(limit.ResponseBytes), size(&limits.ResponseBytes), "size of a response that is decoded; of a listing in enforce mode, only the topics in policy count"),
		row("limits.buffered_bytes", showSize(limit.BufferedBytes), size(&limits.BufferedBytes), "large requests held at once, over all connections"),
		row("limits.topics", itoa(limit.Topics), count(&limits.Topics), "topics in one request"),
		row("limits.partitions", itoa(limit.Partitions), count(&limits.Partitions), "partitions and other list entries in one request"),
		row("limits.connections", itoa(limit.Connections), count(&limits.Connections), "client connections"),
		row("limits.in_flight", itoa(limit.InFlight), number(&limits.InFlight, 65536), "unanswered requests on one connection; further ones wait"),
		row("limits.broker_listeners", itoa(limit.BrokerListeners), count(&limits.BrokerListeners), "brokers that get a port"),
		row("limits.dial_timeout", limit.DialTimeout.String(), interval(&limits.DialTimeout), "time to connect to a broker, TLS included"),
		row("limits.login_timeout", limit.LoginTimeout.String(), interval(&limits.LoginTimeout), "time to log in to a broker"),
		row("limits.frame_timeout", limit.FrameTimeout.String(), interval(&limits.FrameTimeout), "time for the rest of a frame that has begun, or for its next MiB"),
		row("limits.write_timeout", limit.WriteTimeout.String(), interval(&limits.WriteTimeout), "time for a peer that has stopped reading"),
	}
}
