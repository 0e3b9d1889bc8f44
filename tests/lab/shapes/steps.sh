# Every kind of change and of secret that a saved plan can hold.
lab_stage "$CASE/before"
apply
apply -replace=random_password.deposed 2> /dev/null || true
tf taint terraform_data.tainted > /dev/null
cp -r out "$OUT/out"
lab_stage "$CASE/src"
mv "$OUT/out" out
rm out/drifts
# Terraform must be told to forget; OpenTofu forgets by default, and before 1.10 refuses the block.
if [[ $(tf version) == Terraform* ]]; then
  sed -i 's/^  from = random_password.forgotten$/&\n  lifecycle { destroy = false }/' main.tf
fi
lab_snap "$OUT" -replace=terraform_data.requested
