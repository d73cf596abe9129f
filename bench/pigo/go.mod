module github.com/facekern/facekern/bench/pigo

go 1.27.0

require (
	github.com/esimov/pigo v1.5.1
	github.com/facekern/facekern v0.0.0
)

require (
	github.com/bep/imagemeta v1.2.1 // indirect
	github.com/jsummers/gobmp v0.0.0-20230614200233-a9de23ed2e25 // indirect
	golang.org/x/image v0.49.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)

replace github.com/facekern/facekern => ../..
