# A secret in every place where a plan, a state or a stream can carry one.
lab_stage "$CASE/before"
apply
cp -r out "$OUT/out"
lab_stage "$CASE/src"
mv "$OUT/out" out
rm out/drifts
lab_snap "$OUT" -generate-config-out=generated.tf
tf plan -json > "$OUT/plan.jsonl"
tf show -json > "$OUT/state.json"
