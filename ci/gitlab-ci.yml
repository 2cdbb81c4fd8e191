# A gate for merge requests, which takes base's build from the default branch's last pipeline.
# Add this to .gitlab-ci.yml. The job runs in a container, which needs perfgate on its PATH.
perfgate:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      variables: { PERFGATE_CACHE_POLICY: pull }
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables: { PERFGATE_CACHE_POLICY: pull-push }
      allow_failure: true # What is merged has been judged.
  variables:
    PERFGATE_CACHE_DIR: /tmp/perfgate
    PERFGATE_CACHE_SIZE: 1B # Keeps only the builds that the run used.
  # GitLab caches only what is in the checkout, and rounds the dates of files. A tar keeps them.
  cache:
    key: perfgate
    paths: [perfgate-builds.tar]
    policy: $PERFGATE_CACHE_POLICY
    when: always
    unprotect: true # Without this, other branches cannot read a protected branch's cache.
  script:
    - mkdir -p "$PERFGATE_CACHE_DIR"
    - if [ -f perfgate-builds.tar ]; then tar -xpf perfgate-builds.tar -C "$PERFGATE_CACHE_DIR" || true; fi
    - perfgate compare --policy-from base --accept-label perfgate-accept --junit perf.xml
  after_script:
    - tar --format=posix -cf perfgate-builds.tar -C "$PERFGATE_CACHE_DIR" builds
  artifacts:
    when: always
    reports: { junit: perf.xml }
