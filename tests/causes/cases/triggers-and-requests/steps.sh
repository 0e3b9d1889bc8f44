lab_stage "$CASE/before"
apply
lab_stage "$CASE/src"
lab_snap "$OUT" '-replace=terraform_data.node["b"]'
