# Add to .gitlab-ci.yml. It needs the variables TF2CFN_URL, TF2CFN_TOKEN (masked) and ANSWERS_BUCKET,
# and AWS credentials: to read in a merge request, and to deploy on the default branch. With
# GITLAB_TOKEN (scope api), it also comments on the merge request.
cloudformation:
  image:
    name: hashicorp/terraform:1.13
    entrypoint: [""]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # Each deployment compares with the one before it.
  resource_group: cloudformation-$CI_COMMIT_REF_SLUG
  variables:
    STACK_NAME: from-terraform
  before_script:
    - apk add --no-cache aws-cli curl
  script:
    # The plan holds secrets: it goes to tf2cfn, and never into an artifact.
    - terraform init -input=false
    - terraform plan -input=false -out=plan.tfplan
    # A bucket that cannot be read fails the job. Only an empty listing is a first run.
    - rm -f deployed.zip
    - >-
      count=$(aws s3api list-objects-v2 --bucket "$ANSWERS_BUCKET"
      --prefix "$STACK_NAME/deployed.zip" --no-paginate --query KeyCount --output text)
    - |
      if [ "$count" != 0 ]; then
        aws s3 cp "s3://$ANSWERS_BUCKET/$STACK_NAME/deployed.zip" deployed.zip
      fi
    - |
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
    - convert 'output=markdown' report.md
    - |
      if [ ! -f deployed.zip ]; then
        printf '\nNo deployment is on record, so no changes are listed.\n' >> report.md
      fi
    - convert 'output=bundle&format=yaml&strict=true' bundle.zip
    # The answer is kept only once it is deployed, so a merge request never changes it. To allow a
    # loss of data, run a pipeline with the stores' logical IDs in ALLOW_DATA_LOSS.
    - |
      if [ "${CI_COMMIT_BRANCH:-}" = "$CI_DEFAULT_BRANCH" ]; then
        unzip -q bundle.zip -d bundle || exit
        set -- --name "$STACK_NAME" --terraform-dir . --yes
        for store in ${ALLOW_DATA_LOSS:-}; do set -- "$@" "--allow-data-loss=$store"; done
        sh bundle/deploy.sh "$@" || exit
        aws s3 cp bundle.zip "s3://$ANSWERS_BUCKET/$STACK_NAME/deployed.zip"
      fi
  after_script:
    - |
      if [ -f report.md ] && [ -n "${GITLAB_TOKEN:-}" ] && [ -n "${CI_MERGE_REQUEST_IID:-}" ]; then
        curl --silent --show-error --fail --output /dev/null \
          --header "PRIVATE-TOKEN: $GITLAB_TOKEN" --data-urlencode body@report.md \
          "$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
      fi
  artifacts:
    when: always
    expose_as: CloudFormation
    paths:
      - report.md
      - bundle.zip
