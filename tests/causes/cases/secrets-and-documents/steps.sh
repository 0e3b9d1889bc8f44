lab_stage "$CASE/before"
apply
mv url.txt .terraform-url
lab_stage "$CASE/src"
mv .terraform-url url.txt
lab_snap "$OUT"
