#!/bin/sh
# Prints the trained policies' figures in docs/benchmarks.md. Needs jq.
# Usage: tools/benchmark-figures.sh PLANCRAFT_DIR FINANCEBENCH_DIR
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
program="$(dirname "$0")/../apps/cli/bin/daa.js"
daa() { node --conditions=@daa/source "$program" "$@"; }

daa bench plancraft --data "$1" --stand-ins --split train --record "$work/steps.jsonl" --out "$work/train" >/dev/null
for loss in 0.29 2; do
  echo "PlanCraft, trained with --max-loss $loss"
  daa train "$work/steps.jsonl" --premium planner --out "$work/policy.json" --max-loss "$loss" >/dev/null
  daa bench plancraft --data "$1" --stand-ins --policy "$work/policy.json" --out "$work/test-$loss"
done

daa data get financebench --from "$2" --out "$work/finance" >/dev/null
echo 'FinanceBench, without the runs that were given the evidence'
gunzip -c "$work/finance/recording.jsonl.gz" |
  jq -c '.answers |= with_entries(select(.key | contains("oracle") | not))' >"$work/deployable.jsonl"
daa eval "$work/deployable.jsonl" --premium gpt-4-1106-preview_inContext_reverse --folds 5 --no-report
echo 'FinanceBench, all runs'
daa eval "$work/finance/recording.jsonl.gz" --premium gpt-4-1106-preview_oracle_reverse --folds 5 --no-report
