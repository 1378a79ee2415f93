# Turns the --help of a program or command into a man page. Set `page` and `version` with -v.

function escape(text,    parts, count, i) {
  count = split(text, parts, /\\/)
  text = parts[1]
  for (i = 2; i <= count; i++) text = text "\\e" parts[i]
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  return "\\&" text
}

function start_section(name) {
  if (section == "EXAMPLES") print ".fi"
  section = name
  print ".SH \"" name "\""
  if (section == "EXAMPLES") print ".nf"
}

NR == 1 {
  sub(/^Usage: /, "")
  usage = $0
  next
}

/^$/ {
  if (section == "DESCRIPTION") print ".PP"
  next
}

!section {
  print ".TH " toupper(page) " 1 \"\" \"graphferry " version "\" \"User Commands\""
  print ".nh\n.ad l"
  start_section("NAME")
  print page " \\- " tolower(substr($0, 1, 1)) substr($0, 2, length($0) - 2)
  start_section("SYNOPSIS")
  print ".B\n" escape(usage)
  start_section("DESCRIPTION")
}

/^[A-Z][a-z ]*:$/ {
  start_section(toupper(substr($0, 1, length($0) - 1)))
  next
}

# An item is indented by two, and two more spaces or a new line set its meaning apart.
section != "EXAMPLES" && /^  [^ ]/ {
  item = substr($0, 3)
  gap = index(item, "  ")
  $0 = gap ? substr(item, gap) : ""
  if (gap) item = substr(item, 1, gap - 1)
  print ".TP\n\\fB" escape(item) "\\fR"
  if (section == "COMMANDS") related = related ".BR " page "\\-" item " (1),\n"
  if (!gap) next
}

{
  sub(/^ +/, "")
  print escape($0)
}

END {
  start_section("SEE ALSO")
  sub(/,\n$/, "", related)
  print related ? related : ".BR graphferry (1)"
}
