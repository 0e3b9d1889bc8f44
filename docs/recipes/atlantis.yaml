# For the server's repos.yaml, with whyplan on the server's PATH.
repos:
  - id: /.*/
    workflow: whyplan

workflows:
  whyplan:
    plan:
      steps:
        - init
        - plan
        - run: whyplan why "$PLANFILE" --filter action:delete,replace
        # A denied plan is removed, so that it cannot be applied.
        - run: whyplan check "$PLANFILE" --deny 'action:delete,replace is:stateful' || { rm "$PLANFILE"; exit 1; }
