lab_stage "$CASE/before"
apply
python -c 'import boto3; boto3.client("ssm", region_name="us-west-2").put_parameter(Name="/queue", Value="by-hand", Overwrite=True)'
lab_stage "$CASE/src"
lab_snap "$OUT"
