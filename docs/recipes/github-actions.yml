# Comments on each pull request, and fails if the plan destroys data.
# Set the repository variable WHYPLAN_GIT to the git URL of whyplan, and add your cloud's login.
name: plan

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      - run: cargo install --locked --git "$WHYPLAN_GIT" whyplan
        env:
          WHYPLAN_GIT: ${{ vars.WHYPLAN_GIT }}
      - run: terraform init -input=false
      - name: Plan
        run: whyplan plan --format markdown -- -out=plan.tfplan > comment.md
      - name: Comment, on a failed plan too
        if: ${{ !cancelled() && hashFiles('comment.md') != '' }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file comment.md
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
      - name: Refuse to destroy data
        run: whyplan check plan.tfplan --deny 'action:delete,replace is:stateful'
