//go:build !amd64 || purego

package simd

func available() []set { return []set{portable()} }
