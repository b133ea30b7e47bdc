package sidecar

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/policy"
	"github.com/topicgate/topicgate/proxy"
)

// settleTime is how long files must stay the same before they count as written.
const settleTime = 500 * time.Millisecond

// Watch applies changes of the policy until ctx ends. It looks at the files
// every reload.interval, and reloads whenever asked.
func (s *Sidecar) Watch(ctx context.Context, files *config.Reloader, asked <-chan os.Signal) {
	var poll <-chan time.Time
	if s.config.ReloadInterval > 0 {
		poll = time.Tick(s.config.ReloadInterval)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-asked:
			files.Changed()
		case <-poll:
			if !files.Changed() {
				continue
			}
		}
		for s.reloadOnceSettled(ctx, files) {
			files.Changed()
		}
	}
}

func (s *Sidecar) reloadOnceSettled(ctx context.Context, files *config.Reloader) (again bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(settleTime):
	}
	cfg, err := files.Reload()
	if errors.Is(err, config.ErrStillChanging) {
		return true
	}
	if s.reloadFailing.Store(err != nil); err != nil {
		s.failedReloads.Add(1)
		s.log.Error("reload failed; the old policy stays", zap.Error(err))
		return false
	}
	before := s.Status().Rules
	s.SetRules(cfg.Rules)
	s.reloads.Add(1)
	s.logChange(before, cfg.Rules)
	s.logDisagreements(cfg)
	if keys := s.config.NeedRestart(cfg); len(keys) > 0 {
		s.log.Warn("some changed settings take effect only after a restart", zap.Strings("settings", keys))
	}
	return false
}

func (s *Sidecar) logDisagreements(cfg *config.Config) {
	for _, d := range cfg.Disagreements {
		s.log.Warn("Milvus's files disagree with topicgate's settings", zap.String("setting", d.Setting), zap.String("detail", d.Text))
	}
}

// logChange warns, so that the record of who may do what survives log.level warn.
func (s *Sidecar) logChange(before, after proxy.Rules) {
	was, is := before.Policy, after.Policy
	if before.Policy, after.Policy = nil, nil; was.ID() == is.ID() && before == after {
		s.log.Info("reloaded; the policy is the same", zap.String("policy", is.ID()))
		return
	}
	s.log.Warn("policy changed", slices.Concat(
		[]zap.Field{
			zap.String("policy", is.ID()), zap.String("previous_policy", was.ID()),
			zap.String("mode", string(after.Mode)), zap.String("previous_mode", string(before.Mode)),
		},
		difference("", topicNames(was), topicNames(is)),
		difference("_patterns", was.Patterns(), is.Patterns()),
		difference("_denials", was.Denied(), is.Denied()),
	)...)
}

func topicNames(p *policy.Policy) (names []string) {
	for _, topic := range p.Topics() {
		names = append(names, topic.Name)
	}
	return names
}

func difference(suffix string, was, is []string) (fields []zap.Field) {
	if added := without(is, was); len(added) > 0 {
		fields = append(fields, zap.Strings("added"+suffix, added))
	}
	if removed := without(was, is); len(removed) > 0 {
		fields = append(fields, zap.Strings("removed"+suffix, removed))
	}
	return fields
}

func without(names, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(others, name)
		return found
	})
}
