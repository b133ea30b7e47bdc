package rig

// A User is a name that logs in with SASL PLAIN. It has no rights until Cluster.Allow grants some.
type User string

// Admin is every cluster's superuser.
const Admin User = "admin"

// Nobody does not log in.
const Nobody User = ""

// Password returns the password that every cluster knows the user by.
func (u User) Password() string { return string(u) + "-secret" }

func (u User) principal() string { return "User:" + string(u) }
