# For the scripts that source it: runs a command, and says how long it took.
step() {
  local TIMEFORMAT="== $* took %0R s, with %0U + %0S s of CPU"
  time "$@"
}
