package linalg

var ByLanczos, CheckInertia = byLanczos, checkInertia
