# Save as .github/workflows/cloudformation.yml. It needs the variables TF2CFN_URL and ANSWERS_BUCKET,
# the secret TF2CFN_TOKEN, and AWS credentials: to read on a pull request, and to deploy on main.
name: CloudFormation

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      allow_data_loss:
        description: The logical IDs of the stores that may be removed or replaced

permissions:
  contents: read
  pull-requests: write

# Each deployment compares with the one before it.
concurrency: cloudformation-${{ github.ref }}

env:
  STACK_NAME: from-terraform
  ANSWERS_BUCKET: ${{ vars.ANSWERS_BUCKET }}

jobs:
  convert:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false

      # The plan holds secrets: it goes to tf2cfn, and never into an artifact.
      - name: Plan
        run: |
          terraform init -input=false
          terraform plan -input=false -out=plan.tfplan

      # A bucket that cannot be read fails the job. Only an empty listing is a first run.
      - name: Fetch what is deployed
        run: |
          rm -f deployed.zip
          count=$(aws s3api list-objects-v2 --bucket "$ANSWERS_BUCKET" \
            --prefix "$STACK_NAME/deployed.zip" --no-paginate --query KeyCount --output text)
          if [ "$count" != 0 ]; then
            aws s3 cp "s3://$ANSWERS_BUCKET/$STACK_NAME/deployed.zip" deployed.zip
          fi

      - name: Convert
        env:
          TF2CFN_URL: ${{ vars.TF2CFN_URL }}
          TF2CFN_TOKEN: ${{ secrets.TF2CFN_TOKEN }}
        run: |
          convert() {
            query=$1 file=$2
            set -- --form plan=@plan.tfplan
            if [ -f overrides.json ]; then set -- "$@" --form overrides=@overrides.json; fi
            if [ -f deployed.zip ]; then set -- "$@" --form previous=@deployed.zip; fi
            curl --silent --show-error --fail-with-body --compressed --retry 5 --output answer \
              --header "Authorization: Bearer $TF2CFN_TOKEN" "$@" \
              "$TF2CFN_URL/v1/convert?$query" || { head -c 2000 answer; return 1; }
            mv answer "$file"
          }
          # The report comes first, so that it is there to read when strict fails.
          convert 'output=markdown' report.md
          if [ ! -f deployed.zip ]; then
            printf '\nNo deployment is on record, so no changes are listed.\n' >> report.md
          fi
          cat report.md >> "$GITHUB_STEP_SUMMARY"
          convert 'output=bundle&format=yaml&strict=true' bundle.zip

      - name: Comment on the pull request
        if: ${{ !cancelled() && github.event_name == 'pull_request' && hashFiles('report.md') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
        run: gh pr comment "$PULL_REQUEST" --body-file report.md --edit-last --create-if-none

      - uses: actions/upload-artifact@v4
        with:
          name: bundle
          path: bundle.zip

      # The answer is kept only once it is deployed, so a pull request never changes it.
      - name: Deploy, and keep the answer
        if: ${{ github.event_name != 'pull_request' && github.ref == 'refs/heads/main' }}
        env:
          ALLOW_DATA_LOSS: ${{ inputs.allow_data_loss }}
        run: |
          unzip -q bundle.zip -d bundle
          set -- --name "$STACK_NAME" --terraform-dir . --yes
          for store in $ALLOW_DATA_LOSS; do set -- "$@" "--allow-data-loss=$store"; done
          sh bundle/deploy.sh "$@"
          aws s3 cp bundle.zip "s3://$ANSWERS_BUCKET/$STACK_NAME/deployed.zip"
