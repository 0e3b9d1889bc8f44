lab_stage "$CASE/before"
apply
tf taint 'random_pet.worker[1]' > /dev/null
lab_stage "$CASE/src"
lab_snap "$OUT"
