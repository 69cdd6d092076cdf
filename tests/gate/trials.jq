# The table of trials.sh, from the verdicts of its runs.
[inputs | .name = (input_filename | split("/")[-1])] as $all
| def runs($prefix): [$all[] | select(.name | startswith($prefix))];
  def count(test): map(select(test)) | length;
  def verdicts($verdict): count(.verdict == $verdict);
  def blamed: [.checks[] | select(.verdict == "regression") | "\(.case): \(.measure)"];
  def naming($check): count(blamed | any(. == $check));
  def tenths: . * 10 | round / 10;
  def median: sort | .[length / 2 | floor];
  def row($title; $prefix; $check):
      runs($prefix) | select(length > 0)
      | "| \($title) | \(length) | \(verdicts("pass")) | \(verdicts("inconclusive")) "
        + "| \(verdicts("regression")) | \(if $check then naming($check) else "" end) | "
        + if .[0].time_judged then map(.seconds) | "\(median | tenths) (\(max | tenths)) |" else "|" end;
  "subject query: batch time" as $slow
| [["weak", "A hash of 24 bits", "subject: false positives"],
   ["large", "2% more memory", "subject: bytes"],
   ["lossy", "One lost key", "subject: false negatives"]] as $faults
| "| Trial | Runs | Pass | Inconclusive | Regression | Fault named | Seconds: median (most) |",
  "|---|--:|--:|--:|--:|--:|--:|",
  row("The same build, quiet"; "same-quiet"; null),
  row("The same build, busy"; "same-busy"; null),
  row("Queries 10% slower, quiet"; "slow-quiet"; $slow),
  row("Queries 10% slower, busy"; "slow-busy"; $slow),
  ($faults[] | row(.[1]; .[0]; .[2])),
  row("Another sound hash"; "rehashed"; null),
  "",
  (runs("slow") | select(length > 0)
   | ([.[].checks[] | select("\(.case): \(.measure)" == $slow) | 100 * (.ratio - 1)]
      | "The slowdown measured \(min | tenths)% to \(max | tenths)%, with a median of \(median | tenths)%."),
     "Runs that also blamed a sound case: \(count(blamed | any(startswith("subject query") | not)))."),
  if ($all | length) < 140 then "\(140 - ($all | length)) runs remain; run this again to go on."
  elif (runs("same") | verdicts("regression") == 0 and all(.seconds <= 120))
       and (runs("same-quiet") | verdicts("inconclusive") <= 2)
       and (runs("slow") | naming($slow) >= 18 and verdicts("pass") == 0)
       and ($faults | all(.[2] as $check | runs(.[0]) | naming($check) == length))
       and (runs("rehashed") | all(.verdict == "pass"))
  then "Every target was met."
  else "A target was missed.\n" | halt_error(1) end
