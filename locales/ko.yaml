# Model-made translation of en.yaml, and of the options' labels and help.

groups:
  main: 모델, 데이터, 학습 방식
  stage: 레이블, 선호도, 보상
  vision: 이미지
  data: 데이터셋, 검증, 길이
  reading: 데이터 읽기
  prompting: 프롬프트와 손실
  lora: 학습 방식 설정
  experts: 전문가 혼합(MoE)
  optimizer: 최적화
  progress: 검증과 체크포인트
  rules: 중지 규칙과 장애 대응
  sweep: 스윕
  trackers: 트래커
  model: 모델 소스
  hardware: 속도, 메모리, 정밀도
  devices: 멀티 GPU와 클러스터
  output: 이름과 출력
  rows: 행
  files: 파일
  sampling: 샘플링
  hub: Hub에 푸시
  endpoint: 엔드포인트 요청

expects:
  int: 정수
  float: 숫자
  bool: true 또는 false
  str: 텍스트
  Path: 경로
  list: 리스트
  dict: 매핑
  gt: "{bound} 초과"
  ge: "{bound} 이상"
  lt: "{bound} 미만"
  le: "{bound} 이하"
  and: " "
  or: " 또는 "

states:
  queued: 대기 중
  running: 실행 중
  stopping: 중단 중
  finished: 완료
  aborted: 중단됨
  failed: 실패
  interrupted: 비정상 종료
  pruned: 조기 종료
  deleted: 삭제됨
  unreadable: 읽을 수 없음

phases:
  starting: 시작하는 중
  waiting: 장치 대기 중
  endpoint_pause: 엔드포인트가 혼잡해 대기 중
  downloading: 모델 다운로드 중
  tokenizing: 데이터 토큰화 중
  uploading: SageMaker에 업로드 중
  on_sagemaker: SageMaker에서 실행 중(곡선은 종료 후 표시)
  fetching: SageMaker에서 실행 결과를 가져오는 중
  loading: 모델 로드 중
  checking: 고속 경로 확인 중
  compiling: 컴파일 중
  capturing: CUDA 그래프 캡처 중
  trying: 가장 큰 마이크로 배치 시험 중
  training: 학습 중
  validating: 검증 중
  saving: 저장 중
  measuring: 학습된 모델의 로짓 기록 중
  merging: 어댑터 병합 중
  writing: 파일 쓰는 중
  reloading: 디스크에서 다시 로드 중
  verifying: 로짓 비교 중
  quantizing: 양자화 중
  asking_llama: llama.cpp 답변 생성 중
  pushing: Hub에 푸시 중
  examining: 머신 점검 중
  answering_base: 베이스 모델 답변 생성 중
  answering_tuned: 튜닝 모델 답변 생성 중
  answering_model: 모델 답변 생성 중
  answering_against: 비교 모델 답변 생성 중
  answering_commonest: 최빈 답변 찾는 중
  answering_tfidf: tf-idf 베이스라인 학습 중
  answering_few_shot: 베이스 모델 퓨샷 답변 생성 중
  answering_embeddings: 베이스 모델로 임베딩 중
  scoring: 채점 중
  checking_judge: 심사 모델 확인 중
  judging: 심사 중
  reading_file: 파일 읽는 중
  predicting: 예측 중
  writing_file: 파일 쓰는 중
  reading_data: 데이터 읽는 중
  synthesizing: 행 생성 중
  writing_rows: 행 쓰는 중
  reading_labels: 레이블 읽는 중
  embedding: 텍스트 임베딩 중
  cross_validating: 교차 검증 중
  writing_suspects: 목록 쓰는 중

status:
  counted: "{phase} {share:.0%}"
  stopping: "{phase}, 이후 중단"
  step: 스텝 {step:,} / {total:,}
  left: "{time} 남음"
  behind_run: "{run} 완료 대기 중"
  placed: "{activity}(대기열 {place}번째)"
  in_queue: 장치 대기 중(대기열 {place}번째)
  behind: "{jobs} 종료 대기 중(대기열 {place}번째)"
  for_account: "{name} 계정에서 시작하기를 기다리는 중(대기열 {place}번째)"
  job_of: "{name}({kind})"
  in_slurm: Slurm 대기열에서 대기 중(작업 {job})
  of_rank: "랭크 {rank}: {cause}"

chart:
  step: 스텝
  loss: 학습
  smoothed: 스무딩
  eval_loss: 검증
  eval_exact_match: 완전 일치
  eval_json_valid: 유효한 JSON
  eval_rouge_l: ROUGE-L
  eval_bleu: BLEU
  eval_ended: EOS로 종료
  learning_rate: 학습률
  grad_norm: 그래디언트 노름
  log_scale: 로그 스케일
  reset_zoom: 확대 초기화
  hint: 드래그하여 확대, 클릭하여 스텝의 행 보기
  overlay_hint: "점: 검증, 가는 선: 학습"
  from: 시작값 {value}
  at: 스텝 {value} 기준
  empty: 첫 스텝부터 곡선이 표시됩니다.
  views:
    reward: 보상
    loss: 손실
    margin: 마진
    accuracy: 정확도
    completion_length: 답변 길이
    learning_rate: 학습률
    grad_norm: 그래디언트 노름
    scores: 점수

auto:
  cpu: CPU에서는 float32가 기본값입니다.
  cpu_bf16_faster: 이 CPU에서 측정한 결과 bfloat16이 float32보다 빨랐고, 손실과 그래디언트도 반올림 오차 안에서 같았습니다.
  cpu_bf16_no_faster: 이 CPU에서 측정한 결과 bfloat16이 float32보다 뚜렷이 빠르지 않았습니다.
  cpu_bf16_differs: 이 모델은 bfloat16에서 손실과 그래디언트가 float32와 일치하지 않았습니다.
  has_bf16: GPU가 bfloat16 연산을 지원합니다.
  no_bf16: GPU가 bfloat16을 지원하지 않습니다.
  overflows: 이 모델은 float16에서 오버플로합니다.
  full_weights: 16비트 가중치에서는 작은 업데이트가 반올림으로 사라집니다.
  small_encoder: 작은 인코더는 전체 가중치를 학습할 때 성능이 가장 좋습니다.
  batch_by_rows: 행이 많으면 더 빠른 큰 배치를 씁니다.
  by_rows: 행이 적을수록 더 많은 에포크가 필요합니다.
  facts_repeated: 모델은 같은 사실을 여러 번 봐야 기억합니다.
  facts_kept: 검증 행은 사실 중 일부만 묻거나 전혀 묻지 않으므로, 이전 스텝은 아는 사실이 더 적을 수 있습니다.
  label_form: 학습 답변이 이 형식으로 쓰여 있습니다.
  by_stage: 이 단계에서 흔히 쓰는 값입니다.
  balance: 나쁜 답변 전체의 비중을 좋은 답변 전체와 같게 맞춥니다.
  by_size: 파라미터 {millions:,.0f}M 규모에서 이 방식에 맞는 값입니다.
  mixing: 가중치가 있는 데이터셋은 비율에 맞게 반복하고, 없으면 이어 붙입니다.
  twice_rank: 어댑터의 출력을 2배로 합니다.
  curve_start: eval_steps를 설정하지 않으면 첫 스텝에서 검증합니다.
  time_limit: 시간 제한이 있는 실행에서는 시간을 학습에 씁니다.
  eval_cost: 검증 시간을 전체 실행 시간의 약 10%로 유지합니다.
  by_steps: "{steps:,}스텝 실행에 맞는 값입니다."
  best_kept: save_steps를 설정하지 않으면 최적 체크포인트를 보관합니다. 조기 종료하거나 최적 체크포인트를 결과로 쓰는 실행은 항상 보관합니다.
  best_not_kept: keep_best_checkpoint가 꺼져 있어 마지막 스텝이 결과가 됩니다.
  checkpoint_size: 어댑터는 작지만 전체 모델은 큽니다.
  by_memory: 여유 메모리 {free:.1f} GiB 중 최대 {peak:.1f} GiB를 쓸 것으로 예상됩니다. 가장 긴 예제는 {longest:,}토큰입니다.
  compiled_no_faster: 컴파일 효과는 CUDA GPU에서만 확인되었습니다.
  no_graphs_here: CUDA 그래프에는 FlashAttention을 지원하는 Ampere 이상의 GPU가 필요합니다.
  by_duration: 컴파일하지 않으면 대략 {minutes:,.0f}분이 걸릴 것으로 예상됩니다.
  cutoff: 2048과 모델의 컨텍스트 길이 중 작은 값입니다.
  fits_data: 2048부터 모델의 컨텍스트와 이 머신의 메모리가 허용하는 한도 사이에서 데이터에 맞춘 값입니다.
  block: cutoff_len을 설정했다면 그 값입니다. 아니면 최대 시퀀스 길이 안에서 패킹 시 2048, 그 외에는 4096입니다.
  shared_system: 모든 학습 대화에 이 시스템 프롬프트가 있습니다.
  has_reasoning: "일부 학습 답변에 추론이 있습니다."
  no_reasoning: "추론이 있는 학습 답변이 없습니다."
  parallel_calls: "여러 도구를 한 번에 호출하는 답변이 있지만 채팅 템플릿은 호출을 하나만 받습니다."
  context_suffices: 데이터가 모델의 원래 컨텍스트 길이에 들어가므로 늘리지 않습니다.
  validation: 예제의 5%(8~200개)입니다. 예제가 40개 미만이거나 eval_dataset이 있으면 떼어 두지 않습니다.

values:
  empty: "비어 있음"
  no_response: "응답 없음"
  tokenizer_type: "{type} 토크나이저"
  pre_tokenizer: "이 토크나이저의 사전 토큰화 방식"
  with_rope: "{rope} RoPE를 쓰는 {model}"
  with_setting: "{key} 값이 이와 같은 {model}"
  teacher_not_fast: '교사 모델이 자체 점검을 통과하지 못함: {reason}'
  own_logit_scale: 로짓을 자체 방식으로 스케일링함
  not_finite_on_fast_path: 손실 또는 그래디언트가 유한한 값이 아니었음
  needs_cuda: CUDA GPU가 필요함
  not_with: '{name}에서는 동작하지 않음'
  waits_for_gpu: 모델이 패스 도중에 GPU를 기다림
  weights_moved: 캡처 이후 가중치의 메모리 위치가 바뀜
  replay_differs: 재생 결과가 eager 스텝과 손실에서 {loss}, 그래디언트에서 {gradient}만큼 달랐음
  attends_by_sequence: 이 GPU 또는 이 정밀도에서는 어텐션을 예제 하나씩 계산함

reasons:
  row: '{file} {rows}행'
  rows: '{file} {rows}행'
  counted_one: '{where}: {reason}(1개 행)'
  counted: '{where}: {reason}({count}개 행)'
  or_alike: '{reason} 등'
  too_many_cells: '셀이 헤더보다 많음(구분자가 든 셀에는 따옴표 필요)'
  failed_formula: '셀에 {error} 오류가 있음'
  bad_json: '올바른 JSON이 아님({reason})'
  expected_comma: '쉼표나 닫는 괄호가 없음'
  too_deep: '중첩이 너무 깊음'
  too_large: '셀이 크기 제한을 넘음'
  not_object: 'JSON 객체가 아님'
  page_scanned: 페이지가 스캔본이나 그림이라 읽을 텍스트가 없음
  page_garbled: 페이지의 글꼴에 문자 매핑 정보가 없음
  page_damaged: 페이지가 손상됨
  document_scanned: 파일이 스캔본이라 읽을 텍스트가 없음
  document_garbled: 파일의 글꼴에 문자 매핑 정보가 없음
  document_locked: 파일이 암호로 보호됨
  document_old_word: 파일이 Word의 이전 형식(.doc)임
  document_empty: 파일에 텍스트가 없음
  document_too_large: 파일이 크기 제한을 넘음
  document_damaged: 파일이 손상되었거나 확장자와 형식이 다름
  no_answer: '답변이 비어 있음'
  no_prompt: '프롬프트가 비어 있음'
  blank_row: 빈 행이거나 데이터 행이 아님
  characters_destroyed: '이 모델의 토크나이저가 표현하지 못하는 문자가 있음: {characters}'
  late_column: '스트림의 처음 {rows}행에 없는 {column} 열이 있음'
  no_marker: '텍스트에 답변 표지가 없음'
  late_system: '시스템 메시지가 첫 턴 뒤에 있음'
  not_messages: '대화가 메시지 목록이 아님'
  bad_history: '이력이 질문과 답변 쌍의 목록이 아님'
  unknown_speaker: '역할 "{speaker}"이(가) system, user, assistant, tool 중 하나가 아님'
  bad_tools: '도구가 이름 있는 JSON 객체의 목록이 아님'
  bad_call: '도구 호출이 이름과 인수가 있는 JSON 객체가 아님'
  result_without_call: '호출 없이 사용자 뒤에 도구 결과가 옴'
  bad_weight: '메시지 가중치가 0 이상의 수가 아님'
  weights_differ: '연속된 두 답변의 가중치가 다름'
  wrong_type: '{column} 열이 column_types에 지정한 {type} 타입이 아님'
  marked_bad: '나쁜 답변으로 표시됨'
  bad_verdict: '레이블이 true도 false도 아님'
  bad_ids: 'input_ids가 정수 목록이 아님'
  bad_labels: 'labels 또는 attention_mask가 input_ids와 일대일로 맞지 않음'
  foreign_ids: '이 모델의 어휘({size}개)를 벗어난 토큰 ID가 있음'
  not_text: '텍스트 자리에 목록, 객체 또는 바이너리 데이터가 있음'
  unknown_part: '학습할 수 없는 "{type}" 타입의 콘텐츠 파트가 있음'
  misplaced_part: '{role} 역할의 메시지에 {type} 파트가 있음'
  part_not_text: '텍스트만 올 수 있는 자리에 "{type}" 파트가 있음'
  no_preference: '선호 답변과 그 외 답변이 하나씩 있지 않음'
  no_branch: 'current_node가 메시지의 분기로 이어지지 않음'
  not_annotated: '태스크에 어노테이션이 없거나 건너뛴 태스크임'
  annotations_differ: '태스크의 어노테이션이 서로 다르고 다수 의견도 정답(ground truth)도 없음'
  unknown_annotation: '텍스트가 아닌 "{type}" 타입의 어노테이션이 있음'
  shortened: 'Hub 뷰어가 셀을 잘랐음(데이터셋 자체를 지정해야 함)'
  not_only_text: '동영상, 오디오 또는 첨부 파일이 있음'
  model_sees_nothing: '이미지가 있지만 이 모델은 텍스트만 받음'
  image_online: 이미지가 있지만 여기서 GRPO, RLOO, 증류는 이미지를 받지 않음
  image_missing: '이미지 {image}이(가) 없음'
  bad_image: '이미지 {image}을(를) PNG, JPEG, WebP, GIF, BMP, TIFF로 읽을 수 없음'
  image_too_large: '이미지 {image}이(가) 전체 {pixels}픽셀 또는 한 변 {side}픽셀을 넘음(축소 필요)'
  image_shape: 모델의 프로세서가 {width} × {height}픽셀 이미지 {image}을(를) 받지 않음(자르거나 여백을 넣어 정사각형에 가깝게 만들어야 함)
  image_address: '이미지가 웹 주소임(가져오지 않으므로 먼저 내려받아야 함)'
  image_outside: '이미지 파일이 데이터 폴더와 dataset_dir 밖에 있음'
  image_count: '텍스트의 이미지 표시는 {marks}개인데 이미지는 {images}개임'
  image_in_answer: '답변에 이미지가 있음'
  prompts_differ: '선호 답변과 비선호 답변의 프롬프트가 다름'
  same_answers: '선호 답변과 비선호 답변이 같음'
  no_number: '답변에 final_number 보상에 필요한 수가 없음'
  half_character: '잘린 이모지처럼 불완전한 문자가 있음'
  template_refuses: '채팅 템플릿이 거부함({reason})'
  template_inconsistent: "채팅 템플릿이 이 답변을 생성 프롬프트와 다르게 시작함. chat_template을 다른 것으로 설정하세요"
  template_drops_message: "채팅 템플릿이 텍스트 일부를 누락함. chat_template을 다른 것으로 설정하세요"
  template_mixes_turns: "채팅 템플릿이 질문이나 도구 결과를 생성 프롬프트 뒤에 씀. chat_template을 다른 것으로 설정하세요"
  template_forbids_reasoning: "추론이 있지만 채팅 템플릿의 프롬프트에 그 자리가 없음. enable_thinking을 false로 설정하세요"
  nothing_trained: '학습되는 토큰이 없음'
  too_long: 'cutoff_len({cutoff})보다 김'
  over_cutoff: 'cutoff_len이 {length} 이상이어야 함(현재 {cutoff})'
  beyond_cutoff: '답변이 cutoff_len({cutoff}) 뒤에서 시작됨'

file_choices:
  sheet: "{sheet} 시트"
  hidden_sheet: "{sheet} 시트(숨김)"
  header_row: "{row}행에 열 이름이 있음"
  no_header: "헤더 없음: 열 이름을 A, B, …로 지정"
  read_hidden_rows: 숨겨진 행도 읽기
  encoding: "{encoding} 인코딩으로 읽기"

app:
  title: Tuneboard
  tabs:
    train: 학습
    data: 데이터
    runs: 실행
    evaluate: 평가
    predict: 예측
    chat: 채팅
    export: 내보내기
  cpu: CPU · {cores}코어 · {memory:.0f} GiB
  gpu: "{gpu} · {memory:.0f} GiB"
  offline: 대시보드가 응답하지 않습니다. 실행은 계속되며, 다시 연결되면 페이지가 갱신됩니다.
  login_ended: 로그인이 만료되었습니다. 실행은 계속되며, 입력한 내용은 이 브라우저에 보관됩니다.
  failed: 대시보드가 요청을 처리하지 못했습니다. 원인은 대시보드의 터미널에 있습니다.
  not_done: 마지막 동작이 처리되지 않았습니다.
  language: 언어

login:
  name: 이름
  password: 비밀번호
  enter: 로그인
  leave: "{name} 로그아웃"
  wrong: 이름 또는 비밀번호가 올바르지 않습니다.
  wait: 시도 횟수가 너무 많습니다. {seconds}초 후에 다시 시도하세요.

stages:
  sft: 답변(SFT)
  classify: 레이블(분류기)
  pt: 일반 텍스트(사전 학습)
  dpo: 선호도(DPO)
  kto: 좋음/나쁨(KTO)
  rm: 선호도(보상 모델)
  grpo: 보상(GRPO)
  rloo: 보상(RLOO)
  distill: 교사 모델(증류)

tuners:
  lora: LoRA
  full: 전체
  freeze: 동결
  prompt: 프롬프트

families:
  decoder: 디코더
  vision: 비전-언어
  two_part: 인코더-디코더
  encoder: 인코더

train:
  drop: CSV, Excel, JSON, PDF 등 파일 끌어다 놓기
  example: 예제로 해 보기
  data_placeholder: 경로를 입력하거나 아래에 파일을 놓으세요
  start: 시작
  start_sweep: 트라이얼 {count}개 시작
  start_note: 이 페이지를 닫아도 실행은 계속됩니다.
  plan:
    under_a_minute: 1분 미만
    about: 약 {time}
    between: "{low}~{time}"
    minutes: "{count}분"
    hours: "{count}시간"
    days: "{count}일"
    bases:
      same_model: 이 머신에서 이 모델을 이전에 실행한 속도가 기준입니다.
      other_models: 이 머신에서 다른 모델을 실행한 속도가 기준입니다. 다운로드 시간은 별도입니다.
      hardware: 이 머신의 하드웨어로 어림한 값입니다. 다운로드 시간은 별도입니다. 첫 실행 후에는 측정값을 씁니다.
    steps: "{count:,}스텝"
    about_steps: 약 {count:,}스텝
    each_trial: 트라이얼당
    rate: 학습률 {rate:g}
    memory: "{available:.0f} GiB 중 {peak:.1f} GiB"
  auto:
    start: 최적 모델 찾기
    help: 제한 시간 안에 적합한 모델과 설정을 시도하고, 간단한 베이스라인과 함께 순위를 매깁니다. 직접 설정한 옵션은 유지됩니다.
    limit: 최적 모델 찾기의 제한 시간
    within: "{time} 이내"
  task:
    kinds:
      labels: 레이블 {labels:,}개, {rows}행.
      multi_label: 레이블 {labels:,}개(행당 여러 개), {rows}행.
      json: JSON 답변, {rows}행.
      tool_calls: 도구 호출, {rows}행.
      free_text: 자유 형식 답변, {rows}행.
      preferences: 선호 답변과 비선호 답변, {rows}행.
      good_bad: 좋은 답변과 나쁜 답변, {rows}행.
      plain_text: 일반 텍스트, {rows}행.
    multilingual: 이 텍스트에는 다국어 모델이 필요합니다.
    fitted: 데이터에 맞는 모델과 단계를 선택했습니다.
    offers:
      classifier: 분류기는 레이블을 더 빨리, 대개 더 잘 학습합니다.
      stage: 이 데이터에는 다른 단계가 맞습니다.
      model: 이 데이터에는 다른 모델이 맞습니다.
    use: "{choice} 사용"
    use_classifier: "{choice} 모델로 분류"
  at_hand:
    title: 자주 쓰는 옵션
    quantization_bit: QLoRA
    "off": 끔
    bits: "{count}비트"
  more: 추가 옵션
  find: 옵션 찾기
  not_found: 일치하는 옵션이 없습니다.
  none: 없음
  verdict:
    title: 모델이 학습할 내용
    empty: 프롬프트와 답변이 담긴 파일을 끌어다 놓거나 예제로 해 보세요. 첫 행이 여기에 표시됩니다.
    unread: 데이터를 읽을 수 있게 되면 첫 행이 여기에 표시됩니다.
    rows: "{rows:,}행"
    one_row: 1행
    many_rows: "{rows:,}행 이상"
    more_files: 외 {count}개
    one_more_turn: 메시지 1개 더 있음
    more_turns: 메시지 {count}개 더 있음
    roles:
      system: 시스템
      user: 프롬프트
      assistant: 답변
      chosen: 선호
      rejected: 비선호
      good: 좋음
      bad: 나쁨
      reference: 정답
      tool: 도구
      text: 텍스트
      label: 레이블
    more_labels: 외 레이블 {count:,}개(각 {fewest:,}~{most:,}행)
    more_even_labels: 외 레이블 {count:,}개(각 {most:,}행)
    remote: Hub의 데이터셋은 점검하거나 학습할 때 읽습니다.
    tokens: 토큰 ID {count:,}개
    audit: 데이터 탭에서 모든 행 점검
  memory:
    ram: 메모리
    gpu: GPU 메모리(VRAM)
    needs: "{available:.1f} GiB 중 약 {peak:.1f} GiB"
    basis: 최대 약 {longest:,}토큰의 예제를 기준으로 한 추정치입니다.
    checkpointed: 최대 약 {longest:,}토큰의 예제와 레이어 {layers}개 중 {count}개의 그래디언트 체크포인팅을 기준으로 한 추정치입니다.
    too_much: 메모리가 부족할 가능성이 높습니다.
    remedies: "다음 중 하나로 해결할 수 있습니다:"
    smaller: 더 작은 모델을 선택하세요.
  yaml: config.yaml
  yaml_note: 여기서 편집하거나 tuneboard train으로 실행하세요.
  load: YAML 불러오기
  save: YAML 저장
  suggested: 추천 모델
  models:
    placeholder: 모델을 검색하거나 경로를 입력하세요
    downloaded: 다운로드됨
    encoder: 인코더
    multilingual_encoder: 다국어 인코더
    encoder_basis: 인코더는 채팅 모델보다 레이블을 빨리 학습합니다. 영어가 아닌 텍스트에는 다국어 인코더를 쓰세요.
    gated: 접근 승인 필요
    private: 비공개
    size_unknown: 크기 알 수 없음
    basis: 크기는 파라미터 수입니다. 메모리 적합 여부는 이 컴퓨터에서 LoRA를 기준으로 추정합니다.
    none: 여기서 학습할 수 있는 모델 중 일치하는 것이 없습니다.
    fit:
      fits: 메모리 충분
      slow: 메모리 충분, CPU에서 느림
      qlora: QLoRA로만 가능
      too_large: 너무 큼
    hub:
      pending: Hugging Face Hub 검색 중…
      local: 경로, 실행 또는 비밀 값일 수 있어 Hub에서 검색하지 않습니다.
      offline: HF_HUB_OFFLINE이 설정되어 있어 다운로드된 모델만 학습할 수 있습니다.
      rate_limited: Hub 검색 요청이 너무 많습니다. 몇 분 뒤 다시 시도하거나 전체 ID를 입력하세요.
      unreachable: Hub를 검색할 수 없습니다. 전체 ID는 직접 입력할 수 있습니다.
  replaced: 설정이 교체되었습니다.
  step_back: 이전 설정으로 되돌리기
  messages:
    offline: 대시보드가 응답하지 않아 시작할 수 없습니다. 다시 연결될 때까지 설정은 이 탭에 보관됩니다.
    login_ended: 로그인이 만료되어 시작할 수 없습니다. 설정은 이 탭에 보관됩니다.
    failed: 대시보드가 이 요청을 처리하지 못했습니다. 원인은 대시보드의 터미널에 있습니다. 설정은 이 탭에 보관됩니다.
    waiting: 대시보드가 아직 응답하지 않았습니다. 응답하는 대로 실행이 열립니다.
    one_file: 파일은 한 번에 하나씩 놓으세요. 여러 파일이나 폴더는 zip 파일 하나로 묶으면 됩니다.
    not_uploaded: 파일이 업로드되지 않았습니다. 대시보드가 응답하면 다시 놓으세요.
    not_a_config: 설정 파일이라기에는 너무 큽니다.
  search:
    at_top: ‘{label}’ 옵션은 양식 맨 위에 있습니다.
    applies_when: "‘{label}’ 옵션의 적용 조건: {conditions}."
    has_value: ‘{label}’ 값이 {values}
    lacks_value: ‘{label}’ 값이 {value} 아님
    is_empty: ‘{label}’ 값이 비어 있음
    is_on: ‘{label}’ 켜짐
    is_off: ‘{label}’ 꺼짐
    has_experts: 모델이 전문가 혼합(MoE)임
    takes_images: 모델이 이미지 입력을 지원함

cures:
  titles:
    control_codes: 제어 코드
    label_spellings: 레이블 표기
    too_long: 너무 긴 행
    dropped: 자동 제외된 행
    blank_labels: 레이블이 없는 행
    overlap: 테스트 데이터와 겹침
    near_overlap: 테스트 데이터와 유사 중복
    conflicts: 충돌하는 답변
    ties: 동률인 답변
    duplicates: 중복
    near_duplicates: 유사 중복
  one:
    duplicates: 중복 1개 제외
    near_duplicates: 유사 중복 1개 제외
    conflicts: 소수 답변 행 1개 제외
    ties: 동률인 행 1개 제외
    overlap: 행 1개를 학습에서 제외
    near_overlap: 행 1개를 학습에서 제외
    dropped: 자동 제외된 행 1개 제외
    too_long: 긴 행 1개 제외
    blank_labels: 레이블 없는 행 1개 제외
    label_spellings: 행 1개의 레이블 표기 통일
    control_codes: 행 1개에서 코드 제거
  several:
    duplicates: 중복 {count}개 제외
    near_duplicates: 유사 중복 {count}개 제외
    conflicts: 소수 답변 행 {count}개 제외
    ties: 동률인 행 {count}개 모두 제외
    overlap: 행 {count}개를 학습에서 제외
    near_overlap: 행 {count}개를 학습에서 제외
    dropped: 자동 제외된 행 {count}개 제외
    too_long: 긴 행 {count}개 제외
    blank_labels: 레이블 없는 행 {count}개 제외
    label_spellings: 행 {count}개의 레이블 표기 통일
    control_codes: 행 {count}개에서 코드 제거
  set_option: "{option} 값을 {value}(으)로 설정"
  notes:
    duplicates: 하나씩만 남깁니다. 비중을 높이려는 의도라면 모두 그대로 두세요.
    near_duplicates: 대소문자, 문장 부호, 오타 또는 긴 텍스트의 몇 단어만 다릅니다. 하나씩만 남깁니다.
    conflicts: 대부분의 행이 일치하면 그 답변을 남길 수 있습니다. 동률이면 직접 결정하세요.
    overlap: 테스트 데이터는 그대로 두며, 이후 이 프롬프트도 점수에 반영됩니다.
    near_overlap: 점수가 실제보다 좋게 나옵니다. 테스트 데이터는 그대로 둡니다.
    dropped: 필요한 행은 수정하고, 아니면 제외하세요.
    blank_labels: 아직 레이블을 달지 않은 행이라면 제외하세요.
    label_spellings: 서로 다른 레이블이라면 이름을 바꾸세요.
    control_codes: 모델이 배워야 하는 것이 아니라면 제거하세요.
  free_text: 한 프롬프트에 좋은 답변이 여러 개 있어도 괜찮습니다. 맞는 답변이 하나뿐이라면 그것을 선택하세요.
  reasons:
    duplicates: "{where}의 중복"
    near_duplicates: "{where}의 유사 중복"
    conflicts: 다른 답변을 남김({where})
  votes_note: 중복 행도 다수결에 포함되므로 충돌하는 답변부터 정리하세요.
  stream_note: 스트림의 앞부분 행만 점검하므로 더 나올 수 있습니다.
  show_rows: 행 보기
  show_rows_of: "{name}의 행 보기"
  done: "완료: {label}."
  undo: 실행 취소
  file_unchanged: 데이터의 새 버전에 반영했습니다. 원본 파일은 그대로입니다.
  audit_again: 데이터 탭에서 수정
  compare:
    open: 답변 비교
    title: 어느 답변이 맞나요?
    about: 다른 답변이 있는 행은 제외합니다. 건너뛴 프롬프트는 모든 행을 남깁니다.
    none: 모두 틀림
    skip: 건너뛰기
    open_pairs: 비교
    about_pairs: "표시된 쌍: {count}개. 다른 부분을 강조했습니다."
    stays: 유지
    goes: 제외
    test_row: 테스트 행
    made: 모델 생성
    votes: ×{count:,}
    range: "{first:,}~{last:,} / {count:,}"
    apply: 행 {count}개 제외

data:
  empty_title: 아직 데이터가 없습니다
  empty_text: 학습 탭에 파일을 끌어다 놓으면 모델이 학습할 내용이 여기에 표시됩니다.
  views:
    title: 데이터 보기 방식
    audit: 점검
    rows: 행
  rows_title: 처음 몇 행
  not_used: (사용 안 함)
  add_column: 열 추가
  sheet: 시트
  hidden_sheet: "{sheet}(숨김)"
  header_row: 헤더 행
  click_header: 헤더로 쓸 행을 클릭하세요.
  classifier_roles:
    prompt: 텍스트 열
    response: 레이블 열
    query: 텍스트에 추가
  roles:
    prompt: 프롬프트 열
    response: 답변 열
    query: 프롬프트에 추가
    system: 시스템 프롬프트
    messages: 대화
    text: 일반 텍스트
    chosen: 선호 답변
    rejected: 비선호 답변
    kto_tag: 좋음/나쁨
    images: 이미지
  shapes:
    pair: 프롬프트와 답변
    conversation: 대화
    preference: 선호도 쌍
    text: 일반 텍스트
    template: 템플릿을 적용한 행
    tokens: 토큰 ID
  needs:
    language_modeling: 일반 텍스트(텍스트 파일 또는 텍스트 열)
    preference: 선호 답변과 비선호 답변이 있는 프롬프트
    unpaired_preference: true/false 레이블이 있는 답변 또는 선호도 쌍
    prompt_only: 프롬프트
    classification: 텍스트와 그 레이블(하나 또는 여러 개)
  choices:
    columns: "{shape}: {columns}"
    label_marks: 답변의 좋고 나쁨을 나타냅니다. 나쁜 답변은 제외합니다.
    label_ignored: 무시하고 모든 행을 사용합니다.
    label_answers: 이 열이 답변입니다.
    add_to_prompt: 프롬프트에 추가합니다.
    hold_out: 실제 행 {count}개 홀드아웃
    leave_out_of_prompt: 추가하지 않습니다.
    train: 학습에 사용
    validation: 검증에 사용
    test: 테스트용으로 보관
    ignore: 제외
    use_file: "{file} 사용"
  unused: "사용 안 함: {columns}"
  from_platform: "{shape}({platform})"
  read_as: "{shape}({columns}에서 읽음)."
  to_start: 학습 탭에서 시작하기
  to_options: 옵션 변경
  validation_file: 검증용
  more_files: 외 파일 {count:,}개
  ready: 학습 준비 완료
  refused: 학습 불가
  summary: 점검 결과
  labels:
    shape: 텍스트와 레이블
    note: 학습 행 + 홀드아웃 행
    several: 행당 여러 개
    unlabelled: "레이블이 없는 행: {count:,}개"
  measures:
    labels: 레이블
    rows: 읽은 행
    examples: 사용
    dropped: 제외
    truncated: 잘린 답변
    trained: 학습 토큰
  held_out: 검증용 {count:,}개
  of_tokens: 전체 {tokens:,}개 중
  clean: 중복, 유사 중복, 충돌, 잘린 답변, 사용할 수 없는 행이 발견되지 않았습니다.
  download: 제외된 행 다운로드
  show_row: "{row}행 보기"
  lengths: 토큰 길이
  length_facts: 중앙값 {median:,}, 최대 {longest:,}. 최대 시퀀스 길이({cutoff:,}) 초과 {over_cutoff:,}개.
  cutoff: 길이 제한 {cutoff:,}
  bin: "{low:,}~{high:,}토큰: {count:,}개"
  example: 모델이 보는 형태
  example_number: 예제
  previous: 이전
  next: 다음
  source: "{file}, {row:,}행 · {tokens:,}토큰 중 {trained:,}개 학습"
  image_tokens: "[이미지 토큰 {count:,}개]"
  several: 이 예제는 시퀀스 {count}개로 나뉘어 학습됩니다.
  legend:
    context: 컨텍스트
    trained: 학습 대상
    special: 특수 토큰
    weighted: 다른 가중치
  weight: 가중치 {weight:g}

rows:
  search: 행 검색
  reading: 행 읽는 중…
  none: 일치하는 행이 없습니다.
  dataset: 데이터셋
  filter: 표시할 행
  filters:
    all: 모든 행
    changed: 변경됨
    left_out: 직접 제외
    dropped: 자동 제외
    made: 모델 생성
  label: 레이블
  all_labels: 모든 레이블
  show_all: 모든 행 보기
  row: 행
  range: "{first:,}~{last:,} / {count:,}"
  keys: ↑ ↓ 이동 · Enter 편집 · Delete 제외
  add: 행 추가
  leave_out: 제외
  put_back: 복원
  leave_out_all: 이 행들 제외
  put_back_all: 이 행들 복원
  states:
    corrected: 수정됨
    added: 추가됨
    left_out: 직접 제외
    dropped: 자동 제외
    made: "{teacher} 생성"
  history: 변경 내역
  undo: 실행 취소
  redo: 다시 실행
  done:
    undo: 실행 취소했습니다.
    redo: 다시 실행했습니다.
  changes:
    correct: "{row}행 수정: {columns}"
    add: 행 추가
    leave_out: "{row}행 제외"
    put_back: "{row}행 복원"
    revert: "{row}행을 원래대로 되돌림"
    leave_out_all: "제외한 행: {count}개"
    put_back_all: "복원한 행: {count}개"
    forget: "더 이상 적용되지 않아 버린 편집: {count}개"
    edits: "편집: {count:,}개"
    take_over: "이전 업로드에서 가져온 편집된 행: {count}개 중 {found}개"
  earlier: "사용 중: {version}."
  earlier_note: 최신 버전만 편집할 수 있습니다. 위에서 최신 버전을 선택하거나 이후의 변경을 취소하세요.
  restore: 이 버전에서 계속
  forget: 이 편집 버리기
  take_over: 편집 가져오기
  form:
    title: "{row}행"
    new: 새 행
    save: 저장
    cancel: 취소
    keys: Ctrl+Enter로 저장
    revert: 원래대로 되돌리기
    speaker: 역할
    message: 메시지
    more: 메시지의 다른 키(JSON)
    add_turn: 메시지 추가
    remove_turn: 이 메시지 삭제
    no_label: (레이블 없음)
    add_label: 레이블 추가…
    new_label: 또는 새로 입력
    fixed: 너무 커서 여기서 편집할 수 없습니다. 그대로 유지됩니다.

versions:
  original: 원본
  number: 버전 {number}
  unsaved: 편집본
  latest: "{version}(최신)"
  choose: 사용할 {name} 버전
  in_use: "{name}: {version}."
  counts:
    corrected: "{count:,}개 수정"
    left_out: "{count:,}개 제외"
    added: "{count:,}개 추가"
  use_latest: 최신 버전 사용
  earlier_upload: 이전에 업로드한 {name} 파일을 편집한 적이 있습니다. 이번 파일에는 그 편집이 없습니다.
  open_rows: 행 보기에서 가져오기
  review: 변경 내역 보기
  download: 다운로드
  delete: 모든 편집과 버전 삭제
  confirm_delete: 이 데이터의 모든 편집과 버전을 모든 사용자에게서 삭제할까요? 원본은 남습니다. 되돌릴 수 없습니다.
  unmatched: "편집한 뒤 {name} 파일이 바뀌었습니다. 해당 행을 찾지 못해 적용하지 않은 편집: {count:,}개."

runs:
  empty_title: 아직 실행이 없습니다
  empty_text: 학습 탭에서 모델과 데이터를 고르고 ‘시작’을 누르세요.
  go_train: 학습 탭으로 이동
  missing: 워크스페이스에 이 실행이 없습니다. 삭제되었을 수 있습니다.
  columns:
    name: 실행
    state: 상태
    steps: 스텝
    validation: 검증
    model: 모델
    user: 사용자
    disk: 디스크
  about: "{model} · {stage} · {method} · {data}"
  started_from: ({name}에서 시작)
  measures:
    loss: 손실
    eval_loss: 검증 손실
    best_eval_loss: 최저 검증 손실
    reward: 보상
    eval_reward: 검증 보상
    validation: 검증 {metric}
    throughput: 초당 토큰
    ram: 메모리
    vram_reserved: VRAM
    elapsed_time: 경과 시간
  gib: "{value:.1f} GiB"
  progress: 진행률
  show_log: 로그 보기
  actions:
    abort: 중단
    kill: 강제 종료
    save: 지금 저장
    sooner: 앞으로
    later: 뒤로
    cancel: 취소
    resume: 재개
    evaluate: 평가
    predict: 예측
    chat: 채팅
    export: 내보내기
    clone: 복제
    further: 추가 학습
    fix: 복제 후 수정
    delete: 삭제
  confirm_delete: "{name} 실행을 모델, 체크포인트 등 {path}의 모든 내용과 함께 삭제할까요? 업로드한 파일, 점검 결과, 캐시된 데이터도 다른 곳에서 쓰지 않으면 삭제됩니다. 사용자의 원본 파일은 남습니다. 되돌릴 수 없습니다."
  saved: 스텝 {step:,}에서 저장됨 ·
  summary:
    title: 요약
    memory: 최대 메모리
    peak: "{peak_ram:.1f} GiB"
    peak_gpu: GPU {vram_reserved:.1f} GiB, 시스템 {peak_ram:.1f} GiB
    times: 소요 시간
    seconds: 학습 {train}, 모델 로드 {load:.1f}초, 시작부터 총 {whole}
    checkpoints: 체크포인트
    last: "마지막: {last_checkpoint}"
    none: 삭제되었습니다.
    last_and_best: "마지막: {last_checkpoint}, 최적: {best_checkpoint}"
    parameters: 파라미터
    trained: "{parameters:,}개 중 {trainable_parameters:,}개 학습({share:.2%})"
    data: 데이터
    examples: 학습 예제 {training:,}개, 홀드아웃 {validation:,}개. 길이 {min:,.0f}~{max:,.0f}토큰, 평균 {mean:,.0f}토큰
  resumes_from: 재개하면 스텝 {step:,}부터 이어집니다.
  resumes_anew: 체크포인트가 없어 재개하면 처음부터 시작합니다.
  log: 로그
  details: 이 실행에 적용된 설정
  folder: 폴더
  execution: 연산 방식
  passes: 마이크로 배치당 최대 {pass_tokens:,}토큰, 그래디언트 체크포인팅 레이어 {checkpointed_layers}개.
  paths:
    fast: 고속 경로
    stock: 기본 경로
  best: "최저 검증 손실: {loss:.3f}(스텝 {step:,})."
  best_reward: "최고 검증 보상: {reward:.3f}(스텝 {step:,})."
  rollouts: 스텝 {step:,}에서 샘플링한 답변
  answer: 답변
  chosen: 이 실행의 모델은 스텝 {step:,}의 체크포인트입니다.
  ended_with: 결과는 스텝 {step:,}의 체크포인트입니다.
  stopped_by: "{rule} 규칙에 따라 종료되었습니다."
  rule_fired: "{actions} · 스텝 {first_step:,}~{last_step:,}에서 {times:,}회"
  samples: 샘플 답변
  sample_step: 스텝 {step:,}
  rows_of_step: 스텝 {last:,}의 행
  rows_of_steps: 스텝 {first:,}~{last:,}의 행
  more_rows: 외 {count:,}개
  no_rows: 이 스텝의 행은 기록되지 않았습니다.
  close: 닫기
  search: 이름, 모델, 메모 검색
  no_match: 일치하는 실행이 없습니다.
  started_by: "시작한 사용자: {name}"
  name: 이름
  notes: 메모
  notes_hint: 시도한 내용과 알게 된 점
  notes_state:
    saving: 저장 중…
    saved: 저장됨
    unsaved: 아직 저장되지 않았습니다. 내용은 이 브라우저에 보관됩니다.
  notes_stranded: "저장되지 않은 메모:"
  notes_discard: 버리기
  disk: 디스크 사용량 {size}, 체크포인트 {count}개.
  prune: 여분 체크포인트 삭제({count:,}개, {size})
  confirm_prune: 여분 체크포인트({count:,}개, {size})를 삭제할까요? 결과, 최적 체크포인트, 재개에 필요한 체크포인트는 남습니다.
  open_title: 팩 또는 폴더 열기
  open: 열기
  foreign: "{path}에서 읽어 오며, 원본은 변경하지 않습니다."
  confirm_forget: 이 실행과 평가 기록을 목록에서 제거할까요? {path} 폴더는 그대로 남습니다.

compare:
  title: 실행 {count}개 비교
  tick: "{name} 비교"
  tick_more: 비교할 실행을 하나 더 선택하세요.
  scores: 점수
  evaluated: "평가: {measure}"
  verdict: 판정
  not_evaluated: 실행을 평가하면 답변 점수가 여기에 표시됩니다.
  unfair: 채점에 쓴 행이나 토큰이 실행마다 달라 수치를 직접 비교할 수 없습니다.
  differences: 서로 다른 옵션
  alike: 모든 옵션이 같습니다.
  trial: 스윕의 트라이얼 {number}
  finished: "완료된 트라이얼: {done} / {count}"
  in_state: "{state}: {count}"
  go_on_next: 남은 것 중 1위로 계속하기
  evaluate_next: 남은 것 중 1위 평가
  on_shared_rows: 평가마다 행이 달라, 여기서는 모든 평가에 공통인 {count:,}개 행으로 답변을 채점합니다.
  losses_differ: 검증 점수와 손실은 서로 다른 행이나 토큰에서 측정했으므로 다른 점수로 비교하세요.
  leaderboard: 리더보드
  go_on: 1위로 계속하기
  evaluate: 1위 평가
  confirm_delete: "{name} 스윕과 1위를 제외한 모든 트라이얼을 삭제할까요? 업로드한 파일, 점검 결과, 캐시된 데이터도 다른 곳에서 쓰지 않으면 삭제됩니다. 사용자의 원본 파일은 남습니다. 되돌릴 수 없습니다."

auto_sweep:
  title: 자동 탐색
  task: "{kind}. 학습용 {train:,}행, 1위 선정용 {validation:,}행, 테스트용 {test:,}행."
  kinds:
    labels: 레이블 {labels}개 중 하나
    multi_label: 레이블 {labels}개 중 여러 개
    json: JSON 답변
    tool_calls: 도구 호출
    free_text: 자유 형식 텍스트
    preferences: 선호도
    good_bad: 좋은 답변과 나쁜 답변
    plain_text: 일반 텍스트
  time: "{limit:g}분 중 {spent:.1f}분"
  started: "자동 탐색 {name}: {limit:g}분."
  trial: "트라이얼 {number}, {model}: {state} {score}"
  testing: 1위를 베이스라인과 비교해 테스트하는 중입니다.
  planning: 마지막에 어떤 트라이얼도 보지 않은 행으로 1위를 베이스라인과 비교합니다.
  columns:
    model: 모델
    speed: 초당 행 수
    size: 파라미터
    time: 학습 시간
  measures:
    eval_accuracy: 검증 정확도
    eval_macro_f1: 검증 macro-F1
    eval_micro_f1: 검증 micro-F1
    eval_field_f1: 검증 필드 F1
    eval_call_f1: 검증 호출 F1
    eval_exact_match: 검증 완전 일치
    eval_rouge_l: 검증 ROUGE-L
    eval_bits_per_byte: 검증 바이트당 비트
    eval_loss: 검증 손실
    eval_margin: 검증 마진
    eval_reward: 검증 보상
  refit: 검증 행을 더해 트라이얼 {number} 반복
  shortened: 스텝의 {share:.0%}
  number: 트라이얼 {number}
  prior_decided: 검증 행 {rows}개로는 이 점수들의 우열을 가릴 수 없어, 대체로 더 나은 모델을 1위로 정했습니다.
  refit_wins: 1위는 검증 행도 학습했습니다. 괄호 안의 점수는 반복 대상인 원래 트라이얼의 점수입니다.
  short_test: 시간이 부족해 테스트에서 느린 베이스라인을 생략했고, 일부 행도 빠졌을 수 있습니다. 모두 보려면 1위를 평가하세요.
  untested: 1위를 아직 테스트하지 않았습니다. 재개하거나 평가하세요.
  test: "테스트 행 {rows:,}개에서의 1위: {measure}"
  interval: 95% 신뢰구간
  details: 테스트 보기
  winner: "1위는 {name}입니다. 다음 단계: tuneboard predict {name} FILE --to OUT 또는 tuneboard export {name} --to DIR"
  untested_winner: "현재 1위는 {name}입니다. 테스트 방법: tuneboard evaluate {name}"

damage:
  missing: 파일이 없습니다
  empty: 파일이 비어 있습니다
  cut_short: 파일이 중간에 잘렸습니다
  not_json: 파일이 JSON이 아닙니다
  not_a_record: 파일이 Tuneboard의 기록이 아닙니다
  wrong_values: "파일에서 다음 값이 잘못되었거나 없습니다: {keys}"
  unreadable: "파일을 읽을 수 없습니다: {reason}"
  label: 복구됨

subject:
  run: 실행
  run_or_model: 실행 또는 모델
  against: 비교 대상
  against_base: 베이스 모델
  against_nothing: 없음
  against_step: 스텝 {step:,} 체크포인트
  checkpoint: 가중치
  final: 최종 결과
  final_best: 최종 결과(스텝 {step:,}, 최적)
  step: 스텝 {step:,} 체크포인트
  best_step: 스텝 {step:,} 체크포인트(검증 최적)

advice:
  training: 학습 {metric}
  validation: 검증 {metric}
  max_steps: "{count}스텝"
  num_train_epochs: "{count}에포크"
  actions:
    use_best: 최적 체크포인트 사용
    retry: 학습률 낮춰 재시도
    train_longer: 더 오래 학습
  followed: "{name} 열기"

best:
  is_result: 결과는 스텝 {step:,}의 체크포인트입니다. 검증 {metric} 값은 {value}이며, 스텝 {last_step:,}에서는 {last_value}입니다.
  is_noise: 마지막 스텝이 결과입니다. 스텝 {step:,}의 검증 {metric} 값이 더 좋았지만({value} 대 {last_value}) 우연으로 볼 수 있는 차이입니다.
  metrics:
    eval_loss: 손실
    eval_answer_accuracy: 정확도
    eval_accuracy: 정확도
    eval_micro_f1: micro-F1
    eval_reward: 보상

evaluate:
  more_rows: "행을 늘리려면 정답이 있는 다른 파일로 평가하세요. 또는 val_size를 키워 다시 학습하면 더 많은 행을 따로 남깁니다."
  choose_file: "파일 선택"
  about: 학습에 쓰지 않은 행으로 모델을 다른 대안과 비교합니다.
  start: 평가
  drop: 다른 파일 사용
  idle_title: 아직 평가하지 않았습니다
  idle_text: 판정, 점수, 모든 답변이 여기에 표시됩니다.
  earlier: 다른 평가
  held_out: 홀드아웃 행
  answers_in: 정답은 {column} 열에 있습니다.
  no_answers: 정답이 없습니다. 채점하지 않습니다.
  show: 보기
  scores: 전체 점수
  scores_note: 괄호 안은 95% 신뢰구간입니다. 답변은 최대 {tokens:,}토큰으로 제한했습니다.
  interval: "{value} ({low} ~ {high})"
  range: "{low} ~ {high}"
  points: "{value}포인트"
  interval_note: 괄호 안은 95% 신뢰구간입니다.
  against: "비교 대상: {name}"
  against_both: 베이스 모델과 베이스라인
  baselines: 베이스라인
  turns: "{rows:,}개 행은 대화 {conversations:,}개에 담긴 어시스턴트의 턴입니다. 신뢰구간은 대화 단위로 계산합니다."
  constrained: 예측에서는 각 답변을 실행의 형식으로 제한하므로 {count:,}개가 달라집니다. 이때 {measure} 값은 {value}입니다.
  held:
    title: 예측에서의 답변 기준
    text: "예측에서는 각 답변을 실행의 레이블이나 JSON 스키마로 제한합니다. 채팅과 내보낸 모델은 제한하지 않습니다. 달라지는 답변: {count:,}개."
  precision: 정밀도
  recall: 재현율
  never_expected: 정답에 없음, {count:,}회 답변
  labels:
    title: 레이블별 점수
    text: 점수가 낮은 순입니다. 정밀도는 그 레이블로 답했을 때 맞은 비율이고, 재현율은 그 레이블의 행을 맞힌 비율입니다.
    name: 레이블
    support: 행 수
  fields:
    title: 필드별 점수
    text: 점수가 낮은 순입니다. 값은 정확히 일치해야 합니다. null, 빈 텍스트, 없는 필드는 모두 값이 없는 것으로 봅니다.
    name: 필드
    support: 값 수
  tools:
    title: 도구 호출
    text: 도구와 모든 인수가 맞아야 올바른 호출입니다. 병렬 호출은 순서를 따지지 않습니다.
    name: 도구
    support: 호출 수
    outcomes:
      expected: 정답 호출
      right: 일치
      wrong_arguments: 인수 오류
      wrong_tool: 도구 오류
      missed: 누락
      needless: 불필요
  matrix:
    title: 혼동 행렬
    text: 행은 정답, 열은 모델의 답변입니다. 숫자를 클릭하면 해당 데이터 행을 볼 수 있습니다.
    part: 혼동 상위 {count:,}개
    whole: 전체 {count:,}개
    others: 기타 레이블
    not_a_label: 레이블 아님
  cell: "{label} → {answer}"
  all_rows: 모든 행 보기
  beside: 비교할 답변
  changes_from: "비교 대상: {name}"
  source_turn: "{file}, {row}행, 턴 {turn}"
  wrong: 오답
  confidence: 확신도 {confidence:.1%}
  predicted: "예측에서의 답변: {answer}"
  confusions: 자주 혼동한 답변
  times: 횟수
  answers: 답변
  prompt: 프롬프트
  reference: 정답
  source: "{file}, {row}행"
  loss: 손실 {loss:.3g}
  reward: 보상 {reward:.3g}
  rejected: "비선호: {answer}"
  liking: "· 선호 {right:.3g}, 비선호 {wrong:.3g}"
  cut: (잘림)
  stopped_early: (일치할 수 없어 중단됨)
  no_rows: 해당하는 행이 없습니다.
  page: "{count:,}개 중 {first:,}~{last:,}"
  changes:
    all: 전체
    wrong: 오답
    improved: 개선
    regressed: 악화
    win: 승
    tie: 무승부
    loss: 패
    inconsistent: 순서별 불일치
    unjudged: 심사 안 됨
    same: 동일
  overlap_changes:
    improved: 표현이 가까워짐
    regressed: 표현이 멀어짐
  models:
    base: 베이스
    tuned: 튜닝
    model: 모델
    difference: 차이
  measures:
    loss: 손실
    perplexity: 퍼플렉서티
    token_accuracy: 토큰 정확도
    exact_match: 완전 일치
    json_valid: 유효한 JSON
    accuracy: 정확도
    macro_f1: Macro-F1
    micro_f1: Micro-F1
    exact_set: 집합 완전 일치
    field_f1: 필드 F1
    call_f1: 호출 F1
    right_tool: 도구 일치
    right_arguments: 도구와 인수 일치
    missed_calls: 누락된 호출
    needless_calls: 불필요한 호출
    confidence: 평균 확신도
    calibration_error: 캘리브레이션 오차
    rouge_1: ROUGE-1
    rouge_2: ROUGE-2
    rouge_l: ROUGE-L
    recalled: 사실 재현율
    bleu: BLEU
    ended: EOS로 종료
    general_loss: 범용 텍스트 손실
    margin: 마진
    preferred: 선호 정확도
    reward: 보상
    reverse_kl: 교사 모델과의 역방향 KL
    forward_kl: 교사 모델과의 순방향 KL
    teacher_agreement: 교사 모델과 최상위 토큰 일치
    judge_wins: 심사 기준 승리

judge:
  title: "심사 모델: {name}"
  score: "{rows:,}개 행에서 {rival} 상대로 {wins:,}승 {ties:,}무 {losses:,}패입니다. 무승부를 0.5승으로 치면 승률은 {value:.1%}이고, 95% 신뢰구간은 {low:.1%} ~ {high:.1%}입니다."
  rows_needed: 승률 {rate:.0%}를 50%와 구별하려면 약 {rows:,}개 행이 필요합니다.
  without: "다른 지표 기준:"
  does_not_decide: 이 답변에는 정확한 자체 지표가 있어 그 지표로 판정합니다.
  no_verdict:
    inconsistent:
      title: "판정 불가: 심사 모델의 판단이 일관되지 않습니다."
      text: 답변 순서를 바꿨을 때 같은 답변을 고른 비율이 {agreement_rows:,}개 행 중 {agreement_value:.0%}입니다. 판정하려면 3분의 2 이상이어야 합니다. 더 강한 심사 모델이나 더 명확한 루브릭을 써 보세요.
    too_few:
      title: "판정 불가: 행이 너무 적어 심사 모델의 일관성을 확인할 수 없습니다."
      text: "승자를 고른 행: {agreement_rows:,}개. 이렇게 적으면 우연히 일치했을 수 있습니다. 더 많은 행을 심사하세요."
    only_ties:
      title: "판정 불가: 심사 모델이 모든 행을 무승부로 봅니다."
      text: 답변을 읽지 않는 심사 모델과 구별할 수 없으므로, 두 모델이 대등하다는 근거가 되지 않습니다.
    failed_probe:
      title: "판정 불가: 심사 모델이 맞는 답변과 무관한 답변을 구별하지 못합니다."
      text: 다른 행의 정답 대신 해당 프롬프트의 정답을 고른 것이 {probe_rows}회 중 {probe_right}회뿐입니다. 더 강한 심사 모델을 써 보고, 루브릭이 프롬프트에 맞는 답변을 요구하는지 확인하세요.
    incomplete:
      title: "판정 불가: 심사하지 못한 행이 너무 많습니다."
      text: 심사 모델이 받은 행의 5분의 1 넘게 결과를 내지 못했습니다. 그 행들이 한 모델이 지는 행일 수도 있습니다.
    over_cap:
      title: "판정 불가: 한 행도 심사하기 전에 토큰 한도에 도달했습니다."
      text: max_judge_tokens를 높이고 다시 평가하세요. 답변은 재사용됩니다.
    identical:
      title: 두 모델의 답변이 모든 행에서 같습니다.
      text: 따라서 심사 모델이 비교할 것이 없었습니다.
    failed:
      title: "판정 불가: 심사 모델에 오류가 발생했습니다."
      text: 심사 모델이 정상 작동하면 다시 평가하세요. 답변은 재사용됩니다.
    unfinished:
      title: "판정 불가: 심사가 끝나지 않았습니다."
      text: 다시 평가하세요. 답변은 재사용됩니다.
  agreement: "자기 일치도: 어느 한 순서에서라도 답변을 고른 {rows:,}개 행 중 {value:.0%}에서 두 순서 모두 같은 답변을 골랐습니다(95% 신뢰구간: {low:.0%} ~ {high:.0%}). 우연으로는 최대 50%입니다."
  probe: "기본 점검: {rows}회 중 {right}회, 더 길고 무관한 답변 대신 프롬프트의 정답을 골랐습니다."
  ties: 무승부 중 {identical:,}개는 답변이 같고, {inconsistent:,}개는 순서에 따라 결과가 다릅니다.
  passages: "출처 지문과 함께 심사한 행: {count:,}개."
  tokens: 심사 모델이 {total:,}토큰을 썼습니다(입력 {prompt_tokens:,}, 출력 {completion_tokens:,}).
  reused: 답변과 다른 점수는 가중치, 행, 옵션이 같은 이전 평가에서 가져왔습니다.
  longer: 승자가 있는 {decided:,}개 행 중 {count:,}개에서 더 긴 답변이 이겼습니다. 심사 모델이 길이로 판단하고 있을 수 있습니다.
  also_is:
    teacher: 심사 모델이 이 모델 또는 그 학습 행의 교사 모델이기도 합니다. 심사 모델은 자신과 비슷한 답변을 선호하는 경향이 있습니다.
    subject: 심사 모델이 평가 대상 모델과 같습니다. 심사 모델은 자신의 답변을 선호하는 경향이 있습니다.
    rival: 심사 모델이 비교 대상 모델과 같습니다. 심사 모델은 자신의 답변을 선호하는 경향이 있습니다.
  unjudged: "심사하지 못해 어느 모델에도 반영하지 않은 행: {reasons}."
  counted: "{reason}: {count:,}개"
  notes:
    identical: 동일한 답변
    inconsistent: 순서에 따라 결과가 다름
    too_long: 심사하기에 너무 긺
    refused: 거부됨
    unreadable: 판정을 읽을 수 없음
    cut_off: 판정이 잘림
    failed: 요청 실패
    images: 이미지가 있고 정답은 없음
    over_cap: 토큰 한도 초과
    not_asked: 심사가 이미 중단됨
  card_default_rubric: 심사 모델은 {name}이며, Tuneboard의 기본 루브릭을 사용했습니다.
  card_own_rubric: 심사 모델은 {name}이며, 제작자가 작성한 루브릭을 사용했습니다.
  results:
    win: 승
    tie: 무승부
    loss: 패
  said: 심사 모델
  order: "A: {a}, B: {b}"
  prefers: "{name} 선호"
  use: 심사 모델 사용
  settings: 루브릭과 토큰 한도
  default_rubric: 기본 루브릭으로 되돌리기
  win_rate: 승률
  self_agreement: 자기 일치도
  of_rows: "{rows:,}개 행 기준"
  rubric: 루브릭
  offer: 자유 형식 답변은 여러 표현이 모두 맞을 수 있습니다. 심사 모델을 쓰면 행마다 두 답변 중 어느 쪽이 나은지 가릴 수 있습니다.
  choose: 심사 모델 선택
  edit: 심사 모델 또는 루브릭 변경

verdict:
  headlines:
    beats_all: "이 모델은 모든 베이스라인보다 낫습니다."
    no_call: "이 모델은 도구 호출을 하나도 맞히지 못합니다."
    no_value: "이 모델은 필드 값을 하나도 맞히지 못합니다."
    no_label: "이 모델은 레이블을 하나도 찾지 못합니다."
    no_fact: 이 모델은 사실을 하나도 재현하지 못합니다.
    better: 이 모델이 {rival}보다 낫습니다.
    worse: 이 모델이 {rival}보다 못합니다.
    closer: 이 모델의 답변이 {rival}보다 정답에 가깝습니다.
    prefers: 이 모델이 {rival}보다 좋은 답변을 더 선호합니다.
    nearer_teacher: 이 모델이 {rival}보다 교사 모델에 가깝습니다.
    fits: 이 모델이 {rival}보다 텍스트를 잘 예측합니다.
    judged: 심사 모델은 {rival}의 답변보다 이 모델의 답변을 선호합니다.
    judged_worse: 심사 모델은 이 모델의 답변보다 {rival}의 답변을 선호합니다.
    mixed: 이 모델이 직접 생성한 답변은 {rival}보다 점수가 낮습니다.
    too_few: 행이 너무 적어 {rival} 대비 우열을 가릴 수 없습니다.
    as_good: 이 모델은 {rival} 수준과 비슷합니다.
    same: 이 모델의 점수는 {rival}의 점수와 같습니다.
    all_wrong: 이 모델은 한 행도 맞히지 못했습니다.
  scores: "{rows:,}개 행에서 {measure} 값은 {ours}이며, {rival}의 값은 {theirs}입니다."
  difference: 차이의 95% 신뢰구간은 {low} ~ {high}입니다.
  but_answers: 하지만 직접 생성한 답변의 {measure} 값은 {ours}이며, 비교 대상은 {theirs}입니다.
  rows_needed: "{gap} 차이를 확인하려면 약 {rows:,}개 행이 필요합니다."
  alone:
    title: "{measure}: {ours}."
    text: "{rows:,}개 행 기준입니다. 95% 신뢰구간은 {low} ~ {high}입니다."
  all_seen:
    title: 모델이 이 프롬프트를 모두 학습했으므로 판정하지 않습니다.
    text: "{rows:,}개 행의 답변은 새 행에서의 성능이 아니라 기억한 내용을 보여 줍니다. 모델이 보지 않은 행으로 평가하세요."
  all_seen_by_one:
    title: 모든 프롬프트를 두 모델 중 하나가 학습했으므로 판정하지 않습니다.
    text: "{rows:,}개 행의 답변은 기억한 내용을 보여 줍니다. 두 모델 모두 보지 않은 행이 담긴 파일로 비교하세요."
  teacher_gone: 교사 모델({name})이 사라졌거나 바뀌어 교사 모델과의 유사도는 측정하지 않습니다.
  unscored:
    title: 채점 기준이 될 정답이 없습니다.
    text: 프롬프트 {rows:,}개에 정답이 없으므로 직접 판단하세요.
  titles:
    commonest: 최빈 답변
    tfidf: Tf-idf
    few_shot: 퓨샷 베이스
    embeddings: 베이스 임베딩
  names:
    base: 베이스 모델
    commonest: 최빈 답변
    tfidf: tf-idf
    few_shot: 퓨샷 베이스 모델
    embeddings: 베이스 모델 임베딩
  cut_off: 답변 {rows:,}개 중 {count:,}개가 {tokens:,}토큰에서 잘렸으며, 잘린 그대로 채점했습니다.
  base_stopped: 베이스 모델의 답변이 장황하여 {count:,}개는 일치할 수 없게 된 시점에 중단했습니다. 베이스 모델의 ROUGE, BLEU, EOS로 종료한 비율은 생략합니다. 필요하면 max_new_tokens를 설정하세요.
  rival_cut_off: "{rival}의 잘린 답변: {count:,}개."
  limit_too_low: 이 한도는 자동 한도보다 낮아 점수가 떨어졌을 수 있습니다. max_new_tokens를 늘리거나 비워 두세요.
  mostly_wrong: 그래도 대부분의 행에서 틀립니다.
  limits:
    recalled: 답변에 그 사실의 숫자와 대부분의 단어가 있으면 재현한 것으로 봅니다. 맞는 답변을 놓치거나 틀린 답변을 통과시킬 수 있으니 몇 개를 직접 읽어 보세요.
    nearer_teacher: 교사 모델이 생성한 답변의 토큰마다 측정한 값입니다. 그 답변이 맞는지는 알 수 없습니다.
    closer: ROUGE-L은 답변과 정답에 공통으로 나오는 단어를 셉니다. 답변이 사실인지, 유용한지는 알 수 없으니 몇 개를 직접 읽어 보세요.
    prefers: 주어진 답변의 순위를 모델이 어떻게 매기는지 측정한 값입니다. 직접 생성한 답변이 좋은지는 알 수 없으니 몇 개를 읽어 보세요.
    fits: 손실은 모델이 정답을 얼마나 잘 예측하는지 측정합니다. 직접 생성한 답변이 맞는지는 알 수 없습니다.
    judged: 심사 모델도 모델이므로 두 순서 모두에서 틀릴 수 있습니다. 판단 근거를 몇 개 읽어 보세요.
  still_rejected: 여전히 대부분의 행에서 비선호 답변을 더 높게 보므로, 직접 생성한 답변은 아직 나아지지 않았을 수 있습니다.
  only_objective: "{measure} 값은 {theirs}에서 {ours}까지 개선되었지만, 판정은 답변을 기준으로 합니다."
  imprecise: "{rows:,}개 행으로는 이 점수가 {low} ~ {high} 범위에 있다는 것만 알 수 있습니다. 400개 행이면 오차가 5포인트 이내가 됩니다."
  baseline_wins: 베이스라인이 더 낫습니다. {rival}의 {measure} 값은 {theirs}입니다.
  missing:
    not_asked: "baselines 옵션 또는 시간 제한 때문에 비교하지 않음: {baselines}."
    no_rows: "실행이 데이터 없이 묶였거나, 학습 행이 보관되어 있지 않고 데이터도 바뀌었거나 사라져 비교하지 않음: {baselines}."
    other_task: "실행의 학습 행에 이런 종류의 답변이 없어 비교하지 않음: {baselines}."
    no_room: "레이블 또는 필드와 프롬프트가 베이스 모델의 컨텍스트에 들어가지 않아 비교하지 않음: {baselines}."
    failed: "실패하여 비교하지 않음(작업 로그 참조): {baselines}."
  sampled: 시간을 제한하기 위해 {baseline}에는 학습 행 {rows:,}개 중 {used:,}개만 썼습니다.
  seen_rows: "모델이 프롬프트를 학습했기 때문에 제외한 행: {count:,}개."
  seen_or_source_rows: "모델이 프롬프트나 그로부터 생성한 행을 학습했기 때문에 제외한 행: {count:,}개."
  marked_rows: "모델이 생성했거나 train_only로 표시되어 제외한 행: {count:,}개."
  reworded_facts: 각 질문은 학습한 사실을 다른 표현으로 묻습니다. 모델이 그 사실을 아는지만 테스트하며, 문서의 나머지 내용은 테스트하지 않습니다.
  made_rows: "모델이 생성한 행: {count:,}개. 점수는 교사 모델과의 일치도를 나타낼 뿐, 답변이 맞다는 뜻은 아닙니다."
  moved_rows: "이 테스트에서 학습으로 옮긴 행: {count:,}개. 모델이 틀린 행이었다면 남은 행은 새로운 행보다 쉽습니다."
  moved_rows_against: "이 테스트에서 학습으로 옮긴 행: {count:,}개. 한 모델이 틀린 행이었다면 남은 행은 그 모델에 유리하고, 두 모델 모두 점수가 실제보다 좋게 나옵니다. 수정에 쓴 적이 없는 테스트 파일을 써야 공정합니다."
  repeated_rows: "중복이라 제외한 행: {count:,}개."
  selection_rows: 이 가중치는 이 행들 중 {count:,}개의 검증 점수로 선택했으므로 점수가 조금 높게 나옵니다. 새 행을 쓰면 편향 없는 값을 얻습니다.
  acceptance:
    some: 확신도가 {threshold} 이상인 예측은 검토 없이 채택해도 정확도 {accuracy:.0%} 수준입니다. 전체 행의 {share:.0%}에 해당하며, 여기서는 {rows:,}개 중 {accepted:,}개이고 그중 {accepted_accuracy:.1%}가 맞았습니다.
    few_rows: "{rows:,}개 행은 너무 적어, 정확도 {accuracy:.0%}로 예측을 검토 없이 채택할 확신도 임계값을 찾을 수 없습니다. 이런 결과라면 약 {rows_needed:,}개가 필요합니다."
    none: 이 {rows:,}개 행에서는 정확도 {accuracy:.0%}로 예측을 검토 없이 채택할 만한 확신도 임계값이 확인되지 않았습니다.
  against:
    changes: "{name} 대비 {improved:,}개 행에서 낫고, {regressed:,}개 행에서 못하며, {same:,}개 행에서 같습니다."
    seen_rows: "{name}에서 프롬프트를 학습했기 때문에 제외한 행: {count:,}개."
    unreadable_rows: "{name}에서 읽을 수 없어 제외한 행: {count:,}개."
    data: "{name}의 데이터 대비 추가 {added:,}행, 삭제 {removed:,}행, 답변 변경 {relabelled:,}행, 동일 {unchanged:,}행입니다."
    same_data: 데이터의 행과 답변이 {name}의 데이터와 같습니다.
    data_unknown: 둘 중 하나에 데이터 기록이 없어 {name}의 데이터와 비교할 수 없습니다.
    no_run: "{name} 모델은 실행이 아니어서 학습 데이터를 알 수 없습니다. 이 행들을 이미 보았을 수 있습니다."
    new_labels: "{name}에서 학습하지 않은 레이블: {labels}."
    gone_labels: "{name}에서만 학습한 레이블: {labels}."
    options: "바뀐 옵션: {options}."
  interval: 95% 신뢰구간
  field_scores:
    precision: 정밀도
    recall: 재현율
    f1: F1
  and_more: "{shown} 외 {count:,}개"

corrections:
  hints:
    evaluate: 틀린 행의 맞는 답변을 선택하면 그 행이 이 테스트에서 학습 데이터로 옮겨집니다.
    predict: 행을 확정하거나 수정하면 학습 데이터에 추가됩니다.
  buttons:
    reference: 정답 가르치기
    model: 모델이 맞음
    confirm: 확정
    other: 다른 답변…
    save: 가르치기
    cancel: 취소
    undo: 실행 취소
  help:
    reference: 기존 정답을 답변으로 삼아 이 행을 학습합니다
    model: 기존 정답 대신 모델의 답변으로 이 행을 학습합니다
    confirm: 이 예측을 답변으로 삼아 이 행을 학습합니다
    other: 직접 선택하거나 입력한 답변으로 이 행을 학습합니다
  label: 레이블 선택 또는 입력
  labels: 레이블
  new_label: 새 레이블
  answer: 맞는 답변
  done: "학습할 답변:"
  no_label: 레이블 없음
  new_labels: "새 레이블: {labels}"
  known: 학습 데이터에 이미 이 행과 답변이 있습니다.
  waiting: "{names}의 다음 버전에 들어갈 수정: {count:,}개."
  other_changes: "그 밖의 변경: {count:,}개."
  retrain: 수정 {count:,}개로 재학습
  retrain_one: 수정 1개로 재학습
  retrained: "재학습한 실행: {name}"
  offer: 이 실행은 수정된 데이터로 {name} 실행을 반복한 것입니다.
  evaluate: "{name} 대비 평가"
  change: "{run}에 대한 수정: {answer}"
  reason: "{run}에 대해 수정됨"
  unfit:
    images: 새 행에는 이미지를 넣을 수 없음
    prompt: 이 프롬프트나 이전 턴을 파일의 열에 담을 수 없음
    answer: 이 답변을 파일의 열에 담을 수 없음
    earlier_turn: 이런 행은 마지막 답변만 바꿀 수 있음
    shape: 파일의 데이터 종류가 다름({shape})
    field: "{field}에 해당하는 열이 없음"

predict:
  offer: 파일로 예측
  empty_title: 아직 예측에 쓸 모델이 없습니다
  empty_text: 먼저 모델을 학습하세요. 그러면 여기에 놓은 파일의 모든 행에 모델이 답합니다.
  idle_title: 파일을 넣으면 같은 파일에 예측이 추가됩니다
  idle_text: 각 행에 모델의 예측과 확신도가 추가됩니다. 파일의 나머지 내용은 그대로입니다.
  drop: 파일을 끌어다 놓거나 클릭하여 선택
  formats: Excel, CSV, JSON, Parquet 또는 텍스트
  drop_another: 다른 파일을 끌어다 놓거나 클릭하여 선택
  one_file: 파일은 한 번에 하나씩 놓으세요.
  no_file: 먼저 파일을 선택하세요.
  start: 예측
  options: 옵션
  output_help: 비워 두면 입력 파일과 같은 형식으로 워크스페이스의 exports 폴더에 저장합니다.
  read_column: "{columns} 읽기"
  progress: "{total:,}행 중 {done:,}행"
  kept: "{rows:,}행 중 {done:,}행을 마쳤습니다. 재개하면 이어서 진행합니다."
  download: 다운로드
  answered: 예측한 행
  of_rows: 전체 {rows:,}개 중
  mean_confidence: 평균 확신도
  accepted: 검토 없이 채택 가능
  acceptance: "평가에 따르면 확신도가 {threshold} 이상인 행은 {accuracy:.0%} 이상이 맞습니다. 해당하는 행: {accepted:,}개. 검토할 행: {others:,}개."
  added: "읽은 열: {read}. 추가한 열: {added}."
  skipped_row: "{rows}행에는 예측이 없습니다: {reason}."
  skipped_rows: "{count:,}개 행({rows})에는 예측이 없습니다: {reason}."
  previews:
    first: 처음 몇 행
    least_sure: 확신도 낮은 순
  row: 행
  prompt: 프롬프트
  prediction: 예측
  confidence: 확신도
  no_prediction: "예측 없음: {reason}"
  labels: 예측된 레이블
  more_labels: "그 밖의 레이블: {count:,}개"
  earlier: 다른 예측
  written: "{rows:,}행 중 {answered:,}행을 예측해 {output_file}에 저장했습니다"
  aborted: "{done:,}행을 마치고 중지했습니다. 재개 방법: tuneboard resume {path}"

synthesize:
  recipes:
    answer: 프롬프트에 답변
    documents: 질문과 답변
    expand: 비슷한 행 늘리기
    prefer: 선호도 쌍
  dropped:
    cut_off: 잘림
    empty: 비어 있음
    malformed: 형식 오류
    refused: 답변 거부
    too_long: 프롬프트가 너무 긺
    rejected: 요청 거절
    failed: 응답 없음
    unknown_label: 목록에 없는 레이블
    repeats_made: 생성한 행과 중복
    repeats_real: 실제 행과 중복
    repeats_held_out: 홀드아웃 또는 테스트 행과 중복
    other_language: 다른 언어
    no_question: 질문이 아님
    needs_passage: 지문 없이는 이해할 수 없음
    not_in_passage: 답변이 지문에 없음
    other_question: 바꾼 표현이 다른 것을 물음
    gives_answer: 바꾼 표현에 답이 드러남
    same_answers: 두 답변이 같음
    undecided: 심사 모델이 결정하지 못함
    judge_disagrees: 심사 모델이 다른 답변을 선호함
    has_tools: 도구를 사용함
  reason_count: "{reason}: {count}개"
  estimate: "{recipe} 레시피: 최대 {rows:,}개 행, 요청 약 {requests:,}회, 약 {tokens:,}토큰(입력 {prompt_tokens:,}, 출력 {completion_tokens:,})."
  instruction: "지시문: {instruction}"
  made: "생성한 행: {made:,}개."
  made_with_real: "생성한 행: {made:,}개. 파일에는 기존 데이터의 행 {real_rows:,}개도 들어 있습니다."
  were_dropped: "제외: {count:,}개({reasons})."
  tokens: "사용한 토큰: {total:,}개(입력 {prompt:,}, 출력 {completion:,})."
  tokens_estimated: "사용한 토큰: 약 {total:,}개(입력 {prompt:,}, 출력 {completion:,}). 엔드포인트가 사용량 일부를 보고하지 않았습니다."
  unconfirmed: 응답이 유실된 요청에 최대 {unconfirmed:,}토큰이 더 쓰였을 수 있습니다.
  reused: "{reused_tokens:,}토큰 분량의 응답은 미리 보기나 끝나지 않은 작업에서 가져와 다시 요청하지 않았습니다."
  see_dropped: "제외된 행의 위치: {dropped_file}"
  written: "저장한 파일: {output_file}"
  after_preview: 교사 모델에 줄 지시문을 바꾸려면 instruction="…" 옵션을 추가하세요. 모든 행을 생성하려면 preview를 빼세요.
  aborted: "중단했습니다. 응답은 모두 보관됩니다. 계속하려면: tuneboard resume {path}"

make:
  view: 생성
  drop: 문서, 프롬프트 또는 예시 행 끌어다 놓기
  formats: PDF, DOCX, HTML, 텍스트, CSV, Excel, JSONL
  idle_title: 더 큰 모델로 학습 데이터 만들기
  idle_text: 문서에서 질문과 답변을 만들거나, 프롬프트에 답변이나 레이블을 달거나, 기존 행과 비슷한 행을 더 만듭니다. 먼저 5개 행을 확인할 수 있습니다.
  recipe: 레시피
  recipes:
    answer: 교사 모델이 아직 답변이 없는 프롬프트마다 답변이나 레이블을 답니다.
    documents: 교사 모델이 지문마다 질문을 만들고 지문에 근거해 답합니다.
    expand: 교사 모델이 드문 레이블 위주로 새 행을 만듭니다.
    prefer: DPO용으로 프롬프트마다 더 좋은 답변과 더 나쁜 답변을 만듭니다.
  empty:
    num_rows: 자동
    max_teacher_tokens: 없음
  instruction_help: 교사 모델에 전달하는 내용입니다. 편집할 수 있습니다.
  reset: 초기화
  preview: 5개 행 미리 보기
  start: 행 생성
  about_tokens: 약 {tokens:,}토큰
  up_to_rows: 최대 {rows:,}개 행 기준
  preview_title: 미리 보기
  previewed: "{tokens:,}토큰을 썼습니다. 행이 괜찮으면 행 생성을 누르세요."
  answer: 답변
  passage: 출처 지문
  rewordings: 다른 표현
  made: 생성한 행
  beside_real: + 실제 행 {rows:,}개
  dropped: 제외
  tokens: 사용한 토큰
  token_parts: 입력 {prompt:,}, 출력 {completion:,}
  train: 학습에 사용
  stopping: 처리 중인 답변을 기다리는 중
  confirm_delete: '{name} 작업을 샘플, 제외된 행과 함께 삭제할까요? 생성한 파일은 남습니다. 업로드한 파일도 다른 곳에서 쓰지 않으면 삭제됩니다. 되돌릴 수 없습니다.'
  confirm_delete_unfinished: '{name} 작업을 지금까지 생성한 행, 교사 모델의 응답과 함께 삭제할까요? 삭제하면 재개할 수 없습니다. 업로드한 파일도 다른 곳에서 쓰지 않으면 삭제됩니다.'
  abort_now: 기다리지 않고 중단
  cap: 토큰 한도
  at_cap: 한도 도달
  kept: 응답은 모두 보관되므로 재개해도 비용이 다시 들지 않습니다.
  download_so_far: 지금까지의 행 다운로드
  download_dropped: 제외된 행 다운로드
  remedies:
    synthesize_cap: 한도를 높이거나 비운 뒤 재개하세요.
    synthesize_useless: 더 강한 교사 모델이나 다른 지시문을 써 보세요. 응답이 잘린다면 최대 생성 토큰 수를 높이세요.
  earlier: 이전 작업
  offers:
    documents:
      text: 모델이 이 텍스트에 관한 질문에 답하게 하려면 먼저 질문과 답변으로 바꾸세요.
      button: 질문과 답변 생성
    answer:
      text: 답변이 없는 프롬프트로 보입니다. 더 큰 모델로 답변이나 레이블을 달 수 있습니다.
      button: 답변 생성

chat_model:
  where: "{role}: 실행 위치"
  here: 이 머신에서
  at: "{address}에서"
  choose: 모델 선택 또는 입력
  local: 모델 또는 실행입니다. 작은 모델은 이 작업을 잘하지 못합니다.
  no_endpoints: "대형 모델의 API를 쓰려면 다음 옵션으로 대시보드를 시작하세요:"
  leaves: 데이터가 이 머신 밖으로 나갑니다.
  goes_to: "{address} 주소로 전송됩니다."
  goes_unencrypted: "{address} 주소로 암호화 없이 전송됩니다."
  stays: 데이터는 이 머신의 서버({address})로 전송됩니다.

chat:
  load: 로드
  unload: 언로드
  send: 보내기
  attach: 이미지
  remove: 이미지 제거
  stop: 중지
  clear: 새 대화
  message: 메시지
  placeholder: 질문을 입력하세요. Enter로 전송, Shift+Enter로 줄 바꿈.
  unloaded: 로드된 모델이 없습니다. 첫 메시지를 보내면 로드합니다.
  loading: "{name} 로드 중…"
  ready: "{name} 로드 완료."
  at_step: "{name}(스텝 {step:,})"
  other: 메시지를 보내면 선택한 모델을 대신 로드합니다.
  stopped: (중지됨)
  cut: (잘림)
  busy: 다른 탭에서 사용 중이므로 메시지는 차례를 기다립니다.
  source_step: "{name}, 스텝 {step}"
  source_changed: 다음 메시지는 {name} 모델로 전송되며, 이 모델은 자신의 이전 턴만 봅니다.
  lost_images: (이미지가 너무 커서 새로 고침 후 유지되지 않았으므로 모델이 더는 볼 수 없습니다.)
  attach_again: 첨부한 이미지가 너무 커서 새로 고침 후 유지되지 않았습니다. 다시 첨부하세요.
  layout: "이 실행은 다음 형식의 프롬프트로 학습했습니다:"
  use_layout: 이 형식 사용
  tools: "도구"
  own_system: 비워 두면 각 모델이 학습할 때의 시스템 프롬프트를 씁니다.
  give_text: 분류할 텍스트를 입력하세요. Enter로 전송, Shift+Enter로 줄 바꿈.
  confidence: 확신도 {share}
  no_label: 레이블 없음
  truncated: 텍스트가 모델이 읽을 수 있는 길이보다 길어 뒷부분을 제외했습니다.
  tools_help: "모델이 호출할 수 있는 함수의 JSON 목록입니다."
  reasoning: "추론"
  call: "도구 호출"
  result: "도구 결과"
  give_result: "도구의 결과를 입력하세요. 호출이 여러 개이면 한 줄에 하나씩 입력합니다."

export:
  start: 내보내기
  formats:
    merged: 병합 모델
    adapter: 어댑터
    gguf: GGUF
    onnx: ONNX
  format_uses:
    merged: 병합 모델은 transformers용 완전한 단일 모델입니다.
    adapter: 어댑터는 작지만 베이스 모델과 PEFT가 필요합니다.
    gguf: GGUF는 llama.cpp와 Ollama용입니다.
    onnx: ONNX는 PyTorch 없이 onnxruntime에서 실행됩니다.
  probabilities_checked:
    merged: transformers의 text-classification 파이프라인으로 다시 로드한 결과, {shortest:,}~{longest:,}토큰의 텍스트 {texts}개에서 학습된 모델과 같은 확률을 냅니다.
    onnx: onnxruntime으로 다시 로드한 결과, {shortest:,}~{longest:,}토큰의 텍스트 {texts}개에서 학습된 모델과 같은 확률을 냅니다.
  probability_difference: 최대 확률 차이
  same_labels: 레이블 일치
  texts: 텍스트 {texts}개 중
  target_help: 워크스페이스나 --allow로 지정한 폴더 안의 새 폴더 또는 빈 폴더입니다.
  load_yaml: LLaMA-Factory 내보내기 YAML 불러오기
  download: 다운로드
  pushed: "푸시한 위치:"
  llama_agrees: llama.cpp에서도 프롬프트 토큰과 답변이 같습니다.
  drifts:
    base: >-
      양자화된 베이스에서 학습한 어댑터를 양자화하지 않은 베이스에 병합했습니다. 이 때문에 로짓이 최대
      {difference:.2g}만큼 달라지며, 다음 토큰은 전체 위치의 {same_top_token:.0%}에서 같습니다.
    classifier_base: 양자화된 베이스에서 학습한 어댑터를 양자화하지 않은 베이스에 병합했습니다. 이 때문에 로짓이 최대 {difference:.2g}만큼 달라지며, 확률이 가장 높은 레이블은 시험한 예제의 {same_top_token:.0%}에서 같습니다.
    quantized: >-
      검증된 f16 파일을 양자화하면 로짓이 최대 {difference:.2g}만큼 달라지며, 다음 토큰은 전체 위치의
      {same_top_token:.0%}에서 같습니다.
  empty_title: 아직 내보낼 실행이 없습니다
  empty_text: 체크포인트가 저장된 실행만 내보낼 수 있습니다.
  idle_title: 아직 내보내지 않았습니다
  idle_text: 내보낸 모델은 항상 디스크에서 다시 로드해 학습된 모델과 로짓이 같은지 검증합니다. 결과가 여기에 표시됩니다.
  verified: 검증 완료
  as_trained: 내보내기를 위해 로드한 실행이 학습 때와 같은 로짓을 냅니다.
  not_as_trained: 학습 때의 로짓이 남아 있지 않아, 내보낸 모델을 지금 로드한 실행과 비교합니다.
  difference: 최대 로짓 차이
  allowed: 허용치 {allowed:.2g}
  same_top_token: 다음 토큰 일치
  positions: 위치 {positions:,}개 중
  adapter_effect: 학습에 따른 최대 변화
  size: 크기
  explained: 다시 로드한 파일이 학습 데이터의 예제에서 학습된 모델과 같은 예측을 냅니다.
  logits: 로짓 기준
  score: 첫 예제의 점수는 {score:.4g}입니다.
  copy: 복사
  prompt: 프롬프트
  base_answer: 베이스 모델
  answer: 내보낸 모델
  load: 로드 방법
  earlier: 이전 내보내기
  instructions: 결과와 로드 방법
  lost:
    export_gone: 사라짐
    export_changed: 변경됨
  stacked: 이 어댑터는 실행 {runs}개의 학습 내용을 담고 있으며 {base} 모델에 적용합니다.
  bases:
    local: 이 어댑터는 로컬 모델 {base}에 적용하므로, 사용하는 쪽에도 그 모델이 필요합니다.
    shipped: 이 어댑터는 실행의 시작 모델에 적용하며, 그 모델은 {base}/에 함께 들어 있습니다.

packs:
  pack: 다른 머신용 팩 만들기
  inside: "팩에 담기는 내용:"
  private: 데이터가 들어 있으므로 열람해도 되는 사람에게만 공유하세요.
  with_data: 학습 데이터 포함
  download: 다운로드({size})
  choose: 팩 선택(.zip)
  or_path: "또는 팩, 실행 폴더, LLaMA-Factory 출력 폴더의 경로를 입력하세요:"
  trust: 팩의 코드 신뢰
  unpacking: 팩을 푸는 중…
  failed: 팩이 전송되지 않았습니다. 다시 시도하세요.
  gone: "{path} 경로가 사라졌습니다. 지금은 어디에 있나요?"
  relocate: 이 경로 사용
  parts:
    run: "{name} 실행과 그 설정, 로그, 샘플 답변, 평가"
    ancestor: 기반이 되는 {name} 실행
    held_out: "{name}의 홀드아웃 행"
    baseline_rows: 평가의 베이스라인이 학습하는 {name}의 학습 행(텍스트)
    checkpoint: 스텝 {name} 체크포인트
    data: "{name}의 데이터"
    model: 로컬 모델 {name}
    code: "{name}의 코드"

doctor:
  open: 진단
  title: 이 머신 점검
  about: 무작위로 초기화한 초소형 모델을 학습해 이 머신이 올바르게 계산하는지 확인합니다. 약 2분이 걸리고, 아무것도 다운로드하지 않으며, 대기열에서 차례를 기다립니다.
  start: 점검 시작
  again: 다시 점검
  close: 닫기
  copy: 보고서 복사
  report: 버그 제보용 보고서
  report_help: 버그를 제보할 때 붙여 넣으세요. 비밀 정보, 이름, 홈 폴더는 빠져 있습니다.
  proven: 수행한 점검을 모두 통과했습니다.
  faulty: 문제가 있습니다.
  unfinished: 끝나기 전에 중단되었습니다.
  nothing_applies: 점검한 항목이 없습니다.
  counts: "통과: {held}. 실패: {failed}. 건너뜀: {skipped}."
  verdicts:
    held: 통과
    failed: 실패
    skipped: 건너뜀
    checking: 점검 중
    not_run: 수행 안 함
  checks:
    versions:
      title: 버전
      remedy: "테스트된 버전을 설치하세요. Tuneboard 폴더에서 다음을 실행합니다: pip install -c constraints.txt ."
    devices:
      title: 장치
      remedy: pytorch.org에서 이 GPU와 드라이버에 맞는 torch 빌드를 설치하세요. 컨테이너라면 GPU를 연결하세요. 행렬 곱만 어긋난다면 TORCH_ALLOW_TF32_CUBLAS_OVERRIDE를 해제하세요.
    compiler:
      title: 컴파일러
      remedy: C++ 컴파일러와 Python 헤더(Debian, Ubuntu에서는 g++와 python3-dev), torch와 함께 제공된 Triton을 설치하세요.
    float32:
      title: float32 학습
      remedy: 이 머신의 실행 결과를 신뢰하지 마세요. 앞선 실패를 먼저 해결한 뒤 torch와 GPU 드라이버를 다시 설치하세요. 그래도 실패하면 버그를 제보해 주세요.
    bfloat16:
      title: bfloat16 학습
      remedy: bf16을 false로 두고 학습하고, 버그를 제보해 주세요.
    float16:
      title: float16 학습
      remedy: fp16을 false로 두고 학습하고, 버그를 제보해 주세요.
    qlora:
      title: QLoRA
      remedy: python -m bitsandbytes를 실행하면 빌드가 이 GPU에 맞는지 알 수 있습니다. 통과할 때까지 quantization_bit를 비워 두세요.
    fast_path:
      title: 고속 경로
      remedy: fast_path를 false로 두고 학습하고, 버그를 제보해 주세요.
    checkpointed:
      title: 그래디언트 체크포인팅
      remedy: fast_path 또는 gradient_checkpointing을 false로 두고 학습하고, 버그를 제보해 주세요.
    compiled:
      title: 컴파일한 고속 경로
      remedy: 컴파일러 점검도 실패했다면 그것부터 해결하세요. 통과할 때까지 torch_compile을 false로 두고 학습하세요. 더 느리지만 학습 결과는 같습니다.
    compiled_checkpointed:
      title: 컴파일과 체크포인팅 병용
      remedy: 그래디언트 체크포인팅을 쓸 때는 torch_compile을 false로 두고 학습하고(학습 결과는 같음), 버그를 제보해 주세요.
    cuda_graphs:
      title: CUDA 그래프
      remedy: cuda_graphs를 false로 두고 학습하고(더 느리지만 학습 결과는 같음), 버그를 제보해 주세요.
    out_of_memory:
      title: 메모리 부족(OOM) 복구
      remedy: max_tokens_per_pass를 낮춰 여유를 두고, 버그를 제보해 주세요.
    resume:
      title: 중단과 재개
      remedy: 실행에는 파일 잠금과 시그널이 필요하므로 로컬 디스크의 워크스페이스를 써 보세요. 통과할 때까지는 실행을 중단하지 말고 끝까지 진행하세요.
    generation:
      title: 생성
      remedy: 이 머신에서는 채팅과 평가의 답변을 신뢰하지 마세요. 앞선 실패를 먼저 해결하고, 그런 실패가 없다면 버그를 제보해 주세요.
    export:
      title: 내보내기
      remedy: 디스크 공간을 확보하고 앞선 실패를 해결하세요. 그래도 안 되면 어댑터로 내보내고 버그를 제보해 주세요.
    two_ranks:
      title: GPU 2개
      remedy: NCCL_P2P_DISABLE=1로 다시 실행하세요. 컨테이너라면 공유 메모리를 늘리세요. 통과할 때까지 GPU 하나로 학습하세요.

suspects:
  view: 레이블
  title: 오류 의심 레이블
  about: 해당 행을 학습하지 않은 분류기가 텍스트를 읽고, 레이블이 가장 의심스러운 행을 제안과 함께 나열합니다. 직접 결정하기 전에는 아무것도 바뀌지 않습니다.
  start: 잘못된 레이블 찾기
  again: 다시 검사
  download: 목록 다운로드
  found: "오류 의심: 레이블 {checked:,}개 중 {likely_wrong:,}개."
  found_none: 레이블 {checked:,}개 중 오류가 의심되는 것은 없습니다.
  method: "{encoder} 및 tf-idf의 OOF(out-of-fold) 예측이 행의 {agreement:.0%}와 일치합니다."
  method_tfidf: tf-idf의 OOF(out-of-fold) 예측이 행의 {agreement:.0%}와 일치합니다.
  rare_rows: "레이블이 너무 드물어 판단할 수 없는 행: {rare:,}개."
  written: "목록({listed:,}개 행)의 위치: {file}"
  how_to_apply: 대시보드의 데이터 탭에서 검토하거나, apply=true를 추가해 새 버전에서 해당 행을 수정하세요.
  applied: "레이블 변경: {relabelled:,}개. 제외: {left_out:,}개. 홀드아웃이라 그대로 둠: {likely_wrong_held_out:,}개. 학습에 쓸 옵션: dataset={entries}"
  outdated: 이 검사 이후 파일이나 홀드아웃 행이 바뀌었습니다. 일괄 수정하기 전에 다시 검사하세요.
  bulk: "{count:,}개 일괄 수정"
  bulk_help: 확실한 제안은 적용하고 나머지 행은 제외합니다. 점수가 왜곡되지 않도록 홀드아웃 행은 그대로 둡니다. 원본 파일은 바뀌지 않습니다.
  bulk_done: 오류가 의심되는 학습 행을 수정했습니다. 다음 실행은 새 버전으로 학습합니다.
  undo_bulk: 모두 실행 취소
  doubtful: 이 레이블은 맞을 수도 있지만 분류기는 다른 레이블을 고릅니다.
  row: "{row}행"
  held_out: 홀드아웃
  held_out_help: 점수 측정에 쓰이는 행입니다. 제안을 따르지 말고 직접 읽고 판단하세요.
  rare: 드문 레이블
  no_labels: 없음
  position: "{first:,}~{last:,} / {count:,} · {decided:,}개 결정"
  columns:
    row: 행
    text: 텍스트
    given: 레이블
    suggested: 제안
    wrong: 오류 가능성
  actions:
    accept: 수락
    keep: 유지
    pick: 기타…
    leave_out: 제외
    reopen: 실행 취소
  decisions:
    kept: 유지됨
    relabelled: 레이블 변경됨
    left_out: 제외됨
  picker:
    title: 레이블 선택
    find: 레이블 찾기
    save: 저장
    cancel: 취소
  changes:
    one: "{row}행의 레이블"
    bulk: "오류 의심 레이블: {count}개"
    relabelled: "이전 레이블: {label}"
    by_model: "모델이 레이블을 변경함. 이전 레이블: {label}"
    left_out: 레이블({label}) 오류 의심

problems:
  suspects_no_labels:
    cause: 데이터의 답변이 레이블이 아니어서 검사할 레이블이 없습니다.
    remedy: "다른 열에 레이블이 있다면 columns: {{prompt: text, response: category}}처럼 지정하세요."
  suspects_all_rare:
    cause: 서로 다른 학습 행이 {fewest}개 이상인 레이블이 없어, 같은 레이블의 다른 행과 대조할 수 없습니다.
    remedy: 행을 추가하거나, 어느 열을 레이블로 읽는지 확인하세요.
  suspects_one_label:
    cause: 모든 행의 레이블이 같아 의심할 행을 가릴 수 없습니다.
    remedy: 어느 열을 레이블로 읽는지 확인하세요.
  suspects_images:
    cause: 행에 이미지가 있지만 잘못된 레이블은 텍스트만으로 찾습니다.
    remedy: 대신 데이터 탭에서 행을 검토하세요.
  suspects_without_encoder:
    cause: "{model} 모델을 로드할 수 없어 tf-idf만 사용했으므로 잘못된 레이블을 덜 찾습니다. {reason}"
    remedy: 네트워크에 연결해 다시 검사하거나 encoder에 문장 인코더 폴더를 지정하세요.
  suspects_sampled:
    cause: 전체 {total}개 행 중 무작위로 {rows}개를 검사했습니다.
    remedy: 더 많이 검사하려면 max_checked_rows를 높여 tuneboard suspects를 실행하세요. 시간은 더 걸립니다.
  suspects_weak:
    cause: 분류기의 레이블 일치율은 {agreement}이고, 최빈 레이블만으로도 {commonest}입니다. 따라서 잘못된 레이블을 놓쳤을 수 있습니다.
    remedy: 레이블을 결정하는 내용이 텍스트 열에 있는지 확인하세요. 행을 늘리거나 더 큰 인코더를 써도 도움이 될 수 있습니다.
  suspects_pick_one:
    cause: 이 데이터는 행마다 레이블이 하나입니다.
    remedy: 목록에서 하나를 선택하세요.
  suspects_not_editable:
    cause: 여기서는 {file}의 {row}행 셀에 이 레이블을 지정할 수 없습니다.
    remedy: 행 보기에서 수정하거나 제외하세요.
  suspects_list_changed:
    cause: 그사이 목록이나 데이터가 바뀌어 아무것도 하지 않았습니다.
    remedy: 현재 목록을 확인하세요.
  predict_texts_truncated:
    cause: "분류기가 읽는 길이보다 긴 텍스트는 앞부분만으로 레이블을 붙였습니다: {count}개, 행 {rows}."
    remedy: "해당 행을 확인하세요. 더 길게 읽으려면 cutoff_len을 높여 학습하거나 ModernBERT처럼 컨텍스트가 긴 모델을 사용하세요."
  # The command line and the dashboard
  usage:
    cause: "명령이 올바르지 않습니다: {reason}."
    remedy: "{command} --help를 참고하세요."
  bad_override:
    cause: '"{argument}" 인수는 옵션과 값의 형식이 아닙니다.'
    remedy: learning_rate=1e-4처럼 key=value 형식으로 쓰세요.
  workspace_is_file:
    cause: "{path} 경로가 파일이어서 워크스페이스를 만들 수 없습니다."
    remedy: --workspace 또는 TUNEBOARD_HOME으로 폴더를 지정하세요.
  port_unusable:
    cause: "{port} 포트를 사용할 수 없습니다: {reason}."
    remedy: 그 포트에 대시보드가 이미 떠 있다면 그것을 여세요. 아니면 --port로 다른 포트를 지정하세요.
  allow_missing:
    cause: "{path} 경로는 폴더가 아닙니다."
    remedy: --allow에는 존재하는 폴더를 지정하세요.

  # Configs
  config_missing:
    cause: "{path}에 설정 파일이 없습니다."
    remedy: 경로를 확인하세요. 설정 파일은 model_name_or_path와 dataset을 지정한 YAML 파일입니다.
  config_syntax:
    cause: "YAML의 {line}번째 줄이 올바르지 않습니다: {reason}."
    remedy: '옵션은 "key: value" 형식으로 쓰고, 공백으로 들여쓰고, 콜론이 든 텍스트는 따옴표로 감싸세요.'
  config_not_mapping:
    cause: YAML이 옵션 목록 형식이 아닙니다.
    remedy: "한 줄에 옵션 하나씩 쓰세요. 예: dataset: tickets.csv"
  config_repeats_key:
    cause: "{key} 옵션이 두 번 지정되었습니다. 두 번째는 {line}번째 줄에 있습니다."
    remedy: 하나만 남기세요.
  config_nested:
    cause: "{key} 값이 너무 깊게 중첩되어 있습니다."
    remedy: 설정은 중첩하지 않습니다. 각 옵션을 들여쓰기 없이 한 줄씩 쓰세요.
  unknown_key:
    cause: "{key} 옵션은 없습니다."
    remedy: 삭제하세요. TRL 트레이너의 인수라면 extra_args 아래에 넣으세요.
  unknown_key_near:
    cause: "{key} 옵션은 없습니다."
    remedy: 혹시 {nearest}인가요?
  option_required:
    cause: "{label}({key}) 값이 없습니다."
    remedy: 모든 실행에는 모델과 데이터가 필요합니다.
  prompt_and_history:
    cause: train_on_prompt는 모든 턴을, mask_history는 마지막 턴만 학습합니다.
    remedy: 둘 중 하나를 끄세요.
  stream_needs_steps:
    cause: 스트림은 길이를 알 수 없어 에포크를 셀 수 없습니다.
    remedy: max_steps를 설정하세요.
  weights_count:
    cause: 데이터셋은 {sets}개인데 interleave_probs의 가중치는 {weights}개입니다.
    remedy: dataset의 항목마다 가중치를 하나씩 지정하세요.
  weights_unused:
    cause: concat 전략에서는 interleave_probs가 무시됩니다.
    remedy: mix_strategy를 auto로 두거나 가중치를 삭제하세요.
  template_no_slots:
    cause: 행 템플릿에 지정된 열이 없습니다.
    remedy: "열 이름을 이중 중괄호로 감싸세요. 예: 질문: {{{{text}}}}"
  marker_not_once:
    cause: 응답 마커({marker})는 행 템플릿에 정확히 한 번 나와야 합니다.
    remedy: 템플릿에서 답변이 시작되는 부분을 복사하세요.
  pattern_too_slow:
    cause: "{rule} 패턴이 답변 하나를 처리하는 데 {seconds}초 넘게 걸렸습니다."
    remedy: 패턴을 단순하게 고치세요. 대개 (a|aa)+처럼 반복 안에 반복이 있는 것이 원인입니다.
  bad_pattern:
    cause: "{rule} 규칙은 올바른 패턴이 아닙니다: {reason}."
    remedy: 패턴을 고치거나, 슬래시를 빼고 마커로 사용하세요.
  option_too_long:
    cause: "{key} 값이 너무 깁니다."
    remedy: 100자 이내로 줄이세요.
  bad_value:
    cause: "{label}({key})에는 {value} 값을 쓸 수 없습니다."
    remedy: "허용되는 값: {expects}."
  rate_too_high:
    cause: 학습률 {rate}에서는 모델이 거의 확실히 망가집니다.
    remedy: "마이너스 기호가 빠지지 않았는지 확인하세요. 5e-4는 0.0005입니다."
  no_effect:
    cause: "{other} 값이 {value}이므로 {key} 옵션은 효과가 없습니다."
    remedy: 둘 중 하나를 삭제하세요.
  both_precisions:
    cause: bf16과 fp16이 모두 켜져 있습니다.
    remedy: 하나를 끄거나 둘 다 auto로 두세요.
  full_float16:
    cause: float16 가중치는 업데이트에서 오버플로가 나므로 전체 학습을 할 수 없습니다.
    remedy: dtype은 auto로 두고, 혼합 정밀도가 필요하면 fp16을 설정하세요.
  fractional_count:
    cause: val_size 값({value})이 비율도 개수도 아닙니다.
    remedy: 0.1처럼 1 미만의 비율이나 정수인 예제 수를 지정하세요.
  bad_run_name:
    cause: 실행 이름이 비어 있거나 제어 문자를 포함합니다.
    remedy: 보이는 문자로 한 줄만 입력하세요.
  extra_is_option:
    cause: "{key} 옵션은 Tuneboard 자체 옵션입니다."
    remedy: extra_args 밖으로 옮기세요.
  extra_is_reserved:
    cause: 트레이너의 {key} 인수는 Tuneboard가 직접 관리합니다.
    remedy: extra_args에서 삭제하세요. Hub 토큰은 HF_TOKEN 환경 변수에 넣으세요.
  extra_unknown:
    cause: TRL 트레이너에 {key} 인수가 없습니다.
    remedy: 혹시 {nearest}인가요?
  trainer_refuses:
    cause: "트레이너가 이 설정을 거부했습니다: {reason}"
    remedy: 메시지에 나온 설정을 변경하세요.

  # Paths
  bad_path:
    cause: 올바른 경로가 아닙니다.
    remedy: 제어 문자가 없는 더 짧은 이름을 쓰세요.
  path_outside:
    cause: "{path} 경로는 이 페이지에서 쓸 수 있는 폴더({roots}) 밖에 있습니다."
    remedy: 해당 폴더 안의 경로를 쓰거나, --allow FOLDER로 대시보드를 다시 시작하세요.
  no_permission:
    cause: "{path}에 접근할 권한이 없습니다."
    remedy: 권한을 변경하거나 다른 위치를 선택하세요.
  file_in_the_way:
    cause: "{path} 경로는 폴더가 아니라 파일입니다."
    remedy: 새 폴더나 빈 폴더를 선택하세요.
  folder_in_use:
    cause: "{path} 폴더가 비어 있지 않습니다. Tuneboard는 기존 내용을 덮어쓰지 않습니다."
    remedy: 새 폴더나 빈 폴더를 선택하세요.
  folder_has_run:
    cause: "{path}에 이미 실행이 있습니다."
    remedy: 다른 이름이나 폴더를 선택하거나, 그 실행을 재개하거나, overwrite_output_dir을 설정해 교체하세요.
  folder_has_live_run:
    cause: "{path} 폴더는 진행 중인 실행이 사용하고 있습니다."
    remedy: 다른 이름이나 폴더를 선택하거나, 그 실행을 먼저 중단하세요.
  folder_has_input:
    cause: 이 실행의 입력({input})이 들어 있어 {path} 폴더를 교체할 수 없습니다.
    remedy: 다른 이름이나 폴더를 선택하세요.
  folder_in_run:
    cause: "{path} 경로는 {run} 실행 안에 있어 그 실행과 함께 삭제되거나 교체됩니다."
    remedy: 그 실행 밖의 폴더를 선택하세요.
  folder_is_workspaces:
    cause: "{path} 폴더는 Tuneboard가 다른 용도로 사용합니다."
    remedy: 그 안이나 다른 위치의 새 폴더를 선택하세요.
  run_replaced:
    cause: 이 폴더에 있던 이전 실행을 {path} 위치로 옮겼습니다.
    remedy: 더 필요 없으면 그 위치에서 삭제하세요.
  mend_hub:
    cause: "{name} 데이터는 Hub에 있으며, 이 머신에 있는 파일만 편집할 수 있습니다."
    remedy: Parquet 또는 JSON 파일을 다운로드해 데이터로 선택하세요.
  mend_file_changing:
    cause: "{name} 파일이 읽는 도중에 바뀌었습니다."
    remedy: 저장이 끝나면 다시 시도하세요.
  mend_not_stored:
    cause: "{path}에 행을 저장할 수 없습니다: {reason}."
    remedy: 그 위치의 공간을 확보하고 다시 시도하세요.
  mend_row_gone:
    cause: "{name} 파일이 바뀌어 편집하려던 행이 없습니다. 아무것도 편집하지 않았습니다."
    remedy: 현재 행을 확인하고 다시 편집하세요.
  mend_edited_meanwhile:
    cause: "그사이 누군가 {column} 값을 다음과 같이 바꿨습니다: {value}"
    remedy: 내 값으로 덮어쓰려면 다시 저장하고, 그대로 두려면 취소하세요.
  mend_bad_json:
    cause: "{column} 값이 유효한 JSON이 아닙니다: {reason}."
    remedy: 고친 뒤 다시 저장하세요.
  newer_version:
    cause: "{name} 파일을 데이터 탭에서 편집했지만 이 실행에는 반영되지 않은 편집이 있습니다."
    remedy: 편집한 행을 쓰려면 dataset에 {entry} 값을 지정하세요.
  versions_needed:
    cause: "{other}에서 이 데이터의 버전을 사용하고 있습니다."
    remedy: 먼저 그것을 삭제하세요. 점검이나 다른 작업이라면 끝날 때까지 기다리세요.
  edits_damaged:
    cause: "{path} 파일이 Tuneboard가 쓴 내용과 달라 이 데이터의 편집 내역을 읽을 수 없습니다."
    remedy: 백업에서 복원하세요. 편집 내역 없이 계속하려면 해당 폴더를 versions/ 밖으로 옮기세요.
  mend_no_rows:
    cause: "{name}의 모든 행이 제외되었습니다."
    remedy: 데이터 탭의 행 보기에서 일부를 복원하세요.
  version_damaged:
    cause: "{file}의 {line}번째 줄이 Tuneboard가 쓴 내용과 다릅니다."
    remedy: 버전 파일은 직접 편집하면 안 됩니다. 데이터 탭에서 버전을 다운로드해 그 파일을 편집하세요.

  # Data
  data_missing:
    cause: "{path}에 파일이나 폴더가 없습니다."
    remedy: 경로를 확인하세요. Hub ID는 owner/name 형식이고, 등록된 이름을 쓰려면 dataset_dir이 필요합니다.
  data_missing_near:
    cause: "{name} 항목은 파일이 아니며 dataset_info.json에도 없습니다."
    remedy: 혹시 {nearest}인가요?
  folder_has_no_data:
    cause: "{path}에 데이터 파일이 없습니다."
    remedy: "읽을 수 있는 형식(gzip 압축 포함): {formats}"
  files_left_out:
    cause: "폴더에서 읽지 않는 파일: {count}개({files})."
    remedy: 표와 함께 있는 설명 문서, 다른 형식의 파일, 무시하도록 한 파일은 제외됩니다. 사용하려면 파일을 따로 지정하세요.
  registry_entry:
    cause: "{path}의 {name} 항목을 사용할 수 없습니다."
    remedy: file_name 또는 hf_hub_url을 지정하세요. columns와 tags는 매핑이어야 합니다.
  hub_set_unknown:
    cause: 경로, 등록된 이름, Hugging Face Hub 어디에서도 {name} 데이터를 찾지 못했습니다.
    remedy: 철자를 확인하세요. 비공개이거나 접근이 제한된 데이터셋은 약관에 동의하고 HF_TOKEN을 설정하세요.
  hub_set_unusable:
    cause: "Hub의 {name} 데이터셋을 읽을 수 없습니다: {reason}"
    remedy: owner/name:subset@split 형식으로 서브셋과 스플릿을 지정하세요.
  data_type:
    cause: "{file} 파일은 Tuneboard가 읽을 수 있는 형식이 아닙니다."
    remedy: "다음 형식 중 하나로 저장하세요(gzip 압축 가능): {formats}"
  data_damaged:
    cause: "{file} 파일이 중간에 잘렸거나 내용이 확장자와 맞지 않습니다({reason})."
    remedy: 다시 저장하거나 다운로드하세요.
  row_too_large:
    cause: "{file}의 {row}행이 한도인 {limit}자를 넘습니다."
    remedy: 여러 행으로 나누거나, 닫히지 않은 따옴표나 괄호가 있는지 확인하세요.
  workbook_too_large:
    cause: "{file} 파일은 압축을 풀면 한도인 {limit} GiB를 넘습니다."
    remedy: CSV로 저장하세요.
  which_sheet:
    cause: "{file}에서 어느 시트를 읽을지 알 수 없습니다. 시트 목록: {sheets}."
    remedy: 그중 하나를 선택하세요.
  sheet_missing:
    cause: "{file}에 {sheet} 시트가 없습니다. 시트 목록: {sheets}."
    remedy: 그중 하나를 선택하세요.
  which_header:
    cause: "{file}의 어느 행에 열 이름이 있는지 알 수 없습니다."
    remedy: 해당 행을 header_row로 지정하세요.
  header_row_empty:
    cause: "{file}의 {row}행은 비어 있어 헤더가 될 수 없습니다."
    remedy: 열 이름이 있는 행을 header_row로 지정하세요.
  formulas_not_computed:
    cause: "{file}의 {column} 열에 계산되지 않은 수식이 있습니다. 첫 위치는 {cell} 셀입니다."
    remedy: Excel이나 LibreOffice에서 통합 문서를 열어 다시 계산한 뒤 저장하세요.
  rows_hidden:
    cause: "{file}에서 필터링되었거나 숨겨져 읽지 않는 행: {count}개({rows})."
    remedy: 이 행도 읽으려면 read_hidden_rows를 설정하세요.
  text_has_tabs:
    cause: "{file}의 모든 줄에 탭이 있지만 헤더로 보이는 줄이 없어 일반 텍스트로 읽습니다."
    remedy: 표라면 header_row를 설정하세요.
  password_protected:
    cause: "{file} 파일은 암호로 보호되어 있습니다."
    remedy: 파일을 열어 암호 없는 사본으로 저장하세요.
  pdf_scan:
    cause: "{file} 파일은 스캔본입니다. 페이지가 그림이라 읽을 텍스트가 없습니다."
    remedy: OCRmyPDF나 Acrobat 같은 OCR 프로그램으로 텍스트를 추가하거나, 인쇄하기 전의 원본 문서를 사용하세요.
  pdf_garbled:
    cause: "{file} 파일은 글꼴에 문자 매핑 정보가 없어 텍스트가 깨집니다."
    remedy: 원본 문서에서 다시 내보내거나 ocrmypdf --force-ocr 같은 OCR 프로그램으로 읽으세요.
  pdf_glyphs_left_out:
    cause: "{file} 파일의 일부 기호는 글꼴에 대응하는 문자가 없어 제외했습니다. 페이지: {pages}."
    remedy: 수식처럼 중요한 기호라면 PDF를 다시 내보내거나 원본 문서를 사용하세요.
  old_word_file:
    cause: "{file} 파일은 Tuneboard가 읽지 않는 Word의 이전 형식(.doc)입니다."
    remedy: Word나 LibreOffice에서 열어 .docx로 저장하세요.
  embedded_document:
    cause: "{file} 파일에 다른 문서가 포함되어 있으며, 그 텍스트는 제외했습니다."
    remedy: Word에서 열어 다시 저장하면 두 문서가 합쳐집니다.
  document_has_no_text:
    cause: "{file} 파일에 텍스트가 없습니다."
    remedy: 텍스트가 그림으로 들어 있다면 OCR 프로그램을 사용하세요. 스크립트로 내용을 채우는 웹 페이지라면 PDF로 인쇄하세요.
  document_too_large:
    cause: "{file} 파일의 내용이 한도({limit})를 넘습니다."
    remedy: 파일을 나누거나 일반 텍스트로 저장하세요.
  lfs_pointer:
    cause: "{file} 파일은 실제 데이터가 아니라 Git LFS 포인터입니다."
    remedy: 해당 리포지토리에서 git lfs pull을 실행하거나 실제 파일을 다운로드하세요.
  web_page:
    cause: "{file} 파일은 데이터 파일이 아니라 저장된 웹 페이지(HTML)입니다."
    remedy: 페이지의 Raw 또는 Download 링크로 실제 파일을 다운로드하세요. 스프레드시트에서 열린다면 거기서 .xlsx로 저장하세요.
  zip_unreadable:
    cause: "{file} 파일의 압축을 풀 수 없습니다({reason})."
    remedy: 다시 다운로드하거나 압축하세요. 직접 압축을 풀고 폴더를 지정해도 됩니다.
  zip_too_large:
    cause: "{file} 파일은 압축을 풀면 {size}에 달해 한도({limit})를 넘습니다."
    remedy: 직접 압축을 풀고 폴더를 지정하세요.
  zip_too_many:
    cause: "{file}에 파일이 {count}개 있어 한도인 {limit}개를 넘습니다."
    remedy: 직접 압축을 풀고 폴더를 지정하세요.
  zip_entry_outside:
    cause: "{file}에 링크 또는 바깥으로 이어지는 경로가 있습니다: {entry}"
    remedy: 파일이 있는 폴더 안에서 실제 파일을 압축하세요.
  which_encoding:
    cause: "{file} 파일은 유니코드가 아니며 인코딩이 분명하지 않습니다."
    remedy: 글자가 올바르게 보이는 것을 선택하세요. 없다면 dataset_encoding에 지정하거나 파일을 UTF-8로 저장하세요.
  not_unicode:
    cause: "{file} 파일은 유니코드가 아니며, {line}번째 줄로는 인코딩을 알 수 없습니다."
    remedy: UTF-8로 저장하세요.
  mixed_encodings:
    cause: "{file} 파일은 일부가 UTF-8이지만 {line}번째 줄은 아닙니다: \"{sample}\". 이런 줄: {count}개."
    remedy: 해당 문자를 다시 입력하고 UTF-8로 저장하세요. 여러 파일을 합친 것이라면 따로 지정하세요.
  one_sheet_read:
    cause: "{file}에서 {sheet} 시트만 읽습니다. 다른 시트에는 해당 열이 없습니다."
    remedy: 다른 시트를 읽으려면 sheet에 지정하세요.
  json_columns_too_large:
    cause: "{file} 파일은 열 단위로 저장된 표이며, 이 형식의 한도인 {limit}자를 넘습니다."
    remedy: 행 단위로 저장하세요. pandas에서는 to_json(path, orient="records", lines=True)입니다.
  json_several_lists:
    cause: "{file}에 행 리스트가 둘 이상 있습니다."
    remedy: 읽을 리스트를 선택하세요.
  mapping_not_used:
    cause: "{file}에 지정한 열이 없어 파일 자체의 열 이름에 따라 읽습니다."
    remedy: 의도한 것이 아니라면 열 이름을 고치세요.
  fewer_rows:
    cause: "{name}에서 {count}행을 요청했지만 {rows}행뿐입니다."
    remedy: 모든 행을 한 번씩 사용합니다. 데이터셋을 반복하려면 interleave_probs에 가중치를 지정하세요.
  chosen_only:
    cause: "{name}에는 선호도 쌍이 들어 있습니다. 선호 답변만 학습하고 비선호 답변은 쓰지 않습니다."
    remedy: 둘 다 학습에 쓰려면 dpo 단계를 선택하세요.
  template_all_trained:
    cause: 행 템플릿에 응답 마커가 없어 답변과 함께 프롬프트도 학습됩니다.
    remedy: 답변 바로 앞에 오는 문구를 response_template에 지정하세요.
  marker_unused:
    cause: "{name} 데이터는 답변이 이미 분리되어 있어 응답 마커가 효과가 없습니다."
    remedy: response_template을 삭제하세요.
  marker_repeats:
    cause: "응답 마커가 두 번 이상 나오는 텍스트: {count}개({where}). 마지막 마커 뒤만 학습됩니다."
    remedy: 한 번만 나오는 마커를 고르거나, 여러 턴은 대화 형식으로 쓰세요.
  placeholders:
    cause: "{{{{name}}}} 또는 {{{{author}}}} 표기가 그대로 학습될 예제: {count}개({where})."
    remedy: model_name과 model_author를 설정하세요.
  unanswered:
    cause: "답변이 없는 마지막 턴이 제외된 대화: {count}개({where})."
    remedy: 답변을 추가하세요. 답변이 다른 열에 있다면 columns에서 그 열을 response로 지정하세요.
  format_not_applied:
    cause: "{file}의 {cell} 셀을 표시 형식({format}) 없이 {value} 값으로 읽습니다. 이런 셀이 더 있을 수 있습니다."
    remedy: 표시된 대로 학습하려면 시트를 CSV로 저장하세요.
  control_codes:
    cause: "NUL 문자나 터미널 색상 코드가 든 예제: {count}개({where})."
    remedy: 모델이 배워야 하는 것이 아니라면 데이터 탭의 점검이나 tuneboard check --cure control_codes로 제거하세요.
  text_beside_call:
    cause: "채팅 템플릿이 도구 호출에 딸린 텍스트를 누락하는 예제: {count}개({where})."
    remedy: 그 텍스트도 학습하려면 tools_prompt를 hermes 또는 react로 설정하세요.
  tools_rewritten:
    cause: "채팅 템플릿이 도구나 호출을 담지 못해 Hermes 방식의 텍스트로 작성한 예제: {count}개({where})."
    remedy: 튜닝 모델에도 같은 방식으로 프롬프트를 주세요. 방법은 docs/tokens.md에 있으며, 방식은 tools_prompt로 정합니다.
  reasoning_inline:
    cause: 채팅 템플릿에 추론 과정을 넣을 자리가 없어 <think> 태그로 감싸 답변 앞에 넣습니다.
    remedy: 튜닝 모델의 답변에도 이 태그가 나옵니다.
  reasoning_dropped:
    cause: "사고가 꺼져 있어 추론을 제외한 예제: {count}개({where})."
    remedy: "추론도 학습하려면 enable_thinking을 true로 설정하세요."
  calls_unreadable:
    cause: "채팅 템플릿이 Tuneboard가 다시 읽을 수 없는 형식으로 도구 호출을 씁니다: {count}개({where})."
    remedy: "학습은 올바르게 되지만 채팅과 serve는 이를 텍스트로 반환합니다. 도구 호출로 받으려면 tools_prompt를 hermes로 설정하세요."
  parallel_calls_as_text:
    cause: "여러 도구를 한 번에 호출하는 답변이 있지만 채팅 템플릿은 호출을 하나만 받습니다. 그래서 이 실행은 모든 도구와 호출을 Hermes 형식의 텍스트로 씁니다."
    remedy: "할 일은 없습니다. 채팅, serve, 평가, 내보내기도 같은 방식으로 프롬프트를 만듭니다."
  tool_not_given:
    cause: "tool_choice가 요구하는 도구가 tools에 없습니다."
    remedy: "그 도구를 tools에 추가하거나 tool_choice를 auto로 설정하세요."
  constraint_unsupported:
    cause: "답변을 이 스키마로 제한할 수 없습니다: {reason}."
    remedy: 스키마의 해당 부분을 빼거나 단순화하세요.
  constraint_endless:
    cause: 이 스키마에 맞는 {limit}자 이하의 답변을 찾지 못했습니다.
    remedy: 최소 길이를 줄이고, 모든 재귀가 끝날 수 있게 하세요.
  schema_too_large:
    cause: 스키마가 한도({characters}자, 중첩 {depth}단계, 객체당 키 {keys}개)를 넘습니다.
    remedy: 한 번에 요청하는 양을 줄이거나 반복되는 부분을 $defs에 넣으세요.
  schema_too_many_references:
    cause: 스키마가 정의 {count}개를 참조하여 안전하게 컴파일할 수 있는 한도를 넘습니다.
    remedy: 한 번만 쓰는 정의는 그 자리에 직접 쓰거나, 한 번에 요청하는 양을 줄이세요.
  schema_missing:
    cause: json_schema 유형의 response_format에 json_schema가 없습니다.
    remedy: name과 schema를 담아 지정하세요.
  no_answer_format:
    cause: "{model}에는 답변 형식이 없습니다. 여기서 레이블이나 JSON으로 학습한 모델이 아닙니다."
    remedy: response_format으로 json_schema를 지정하세요.
  top_logprobs_alone:
    cause: top_logprobs에는 logprobs가 필요합니다.
    remedy: logprobs를 true로 설정하세요.
  call_malformed:
    cause: "모델이 도구를 호출하도록 했지만 호출 형식이 잘못되었습니다: {text}"
    remedy: "온도를 지정해 다시 요청하거나 이 도구의 호출로 모델을 학습하세요."
  duplicates:
    cause: "앞선 예제와 완전히 같은 예제: {count}개({where})."
    remedy: 비중을 높이려는 의도가 아니라면 데이터 탭의 점검이나 tuneboard check --cure duplicates로 제외하세요.
  near_duplicates:
    cause: "다른 예제와 거의 같고 답변도 같은 예제: {count}개({where})."
    remedy: 학습에 별 도움이 되지 않습니다. 데이터 탭의 점검에서 확인하고 제외하거나 tuneboard check --cure near_duplicates를 사용하세요.
  test_overlap:
    cause: "프롬프트가 테스트 데이터에도 있는 학습 예제: {count}개({where})."
    remedy: 평가에서 해당 테스트 행을 건너뜁니다. 채점에 쓰려면 데이터 탭의 점검이나 tuneboard check --cure overlap으로 이 예제를 학습에서 제외하세요.
  near_overlap:
    cause: "검증 또는 테스트 행과 거의 같은 학습 예제: {count}개({where})."
    remedy: 점수가 실제보다 좋게 나옵니다. 데이터 탭의 점검이나 tuneboard check --cure near_overlap으로 학습에서 제외하세요.
  cure_outdated:
    cause: 이 점검 결과는 데이터의 최신 버전에 대한 것이 아니어서 아무것도 바꾸지 않았습니다.
    remedy: 최신 버전으로 이동해 그 점검 결과를 사용하세요.
  conflicts:
    cause: "프롬프트는 같고 답변은 다른 예제: {count}개({where})."
    remedy: 자유 형식 텍스트에는 좋은 답변이 여러 개일 수 있습니다. 맞는 답변이 하나뿐이라면 데이터 탭의 점검에서 선택하세요.
  overlap:
    cause: "프롬프트가 학습 데이터에도 있는 검증 예제: {count}개({where})."
    remedy: 검증 손실이 실제보다 좋게 나옵니다. 다른 행으로 검증하거나, 데이터 탭의 점검에서 이 행들을 학습에서 제외하세요.
  overlap_left_out:
    cause: "프롬프트가 학습에도 쓰여 제외한 검증 예제: {count}개({where})."
    remedy: 검증에 쓰려면 데이터 탭의 점검이나 tuneboard check --cure overlap으로 학습에서 제외하세요.
  stream_withheld:
    cause: "프롬프트가 검증 행과 같아 학습하지 않은 스트림 행: {count}개({where})."
    remedy: 조치할 필요는 없습니다. 이 행을 학습하면 검증 손실이 실제보다 좋게 나옵니다.
  corrections_need_run:
    cause: 여기서 학습한 실행의 답변만 수정할 수 있습니다.
    remedy: 여기서 학습한 실행을 선택하세요.
  corrections_need_new_job:
    cause: 이전 릴리스에서 이 행들을 보관하지 않아 수정할 수 없습니다.
    remedy: 다시 평가하거나 예측하세요.
  corrections_not_for_stage:
    cause: "{stage} 단계의 행은 정답이 하나인 프롬프트가 아니므로 여기서 수정할 수 없습니다."
    remedy: 데이터 탭에서 행을 편집하세요.
  corrections_not_streamed:
    cause: 이 실행은 데이터를 스트리밍하여 추가한 행까지 읽지 못할 수 있으므로 여기서 수정할 수 없습니다.
    remedy: 스트리밍 없이 학습하세요.
  correction_empty:
    cause: 답변이 비어 있습니다.
    remedy: 답변을 입력하거나 선택하세요.
  correction_not_json:
    cause: 이 실행은 JSON으로 답하는데, 이 답변은 그 형식의 JSON이 아닙니다.
    remedy: 따옴표, 쉼표, 괄호를 확인하세요.
  correction_unfit:
    cause: "{file} 파일에 넣을 수 없습니다: {reason}."
    remedy: 답변을 바꾸거나 데이터 탭에서 행을 추가하세요.
  made_rows:
    cause: "모델이 생성한 학습 예제: {total}개 중 {count}개. 생성한 모델: {teachers}."
    remedy: 몇 개를 읽어 보세요. 모델은 교사 모델의 실수도 배웁니다.
  validation_is_made:
    cause: 검증 예제 {count}개는 모델이 생성한 것입니다. 점수는 교사 모델과의 일치도를 나타낼 뿐, 답변이 맞다는 뜻은 아닙니다.
    remedy: 답변이 맞는지 측정하려면 실제 행을 추가하거나 eval_dataset으로 지정하세요.
  validation_is_reworded:
    cause: '홀드아웃한 질문: {count}개. 각 질문은 다른 표현으로 학습하는 사실을 새 표현으로 묻기 때문에 데이터가 적어도 떼어 둘 수 있습니다. 답변은 교사 모델이 만든 것입니다.'
    remedy: 직접 만든 질문으로 테스트하려면 eval_dataset으로 지정하세요.
  too_few_wordings:
    cause: 홀드아웃한 예제가 {wanted}개가 아니라 {held}개뿐입니다. 사실 하나에서 표현을 최대 하나만, 그것도 뚜렷이 다른 표현들로 학습하는 경우에만 떼어 둡니다.
    remedy: wordings_per_question을 높여 질문을 생성하거나 eval_dataset을 지정하세요.
  too_few_real_rows:
    cause: 홀드아웃한 행이 없습니다. 실제 행은 {real}개이고, 분할하려면 {fewest}개가 필요합니다. 모델이 생성한 행으로는 대신하지 않습니다.
    remedy: 실제 행을 추가하거나 eval_dataset을 지정하세요. 생성한 행으로 검증하려면 실제 행의 train_only 열에 yes를 입력하세요.
  real_rows_claimed:
    cause: 예제를 {wanted}개가 아니라 {held}개만 홀드아웃했습니다. 나머지 실제 행은 학습용으로 고정되었거나, 생성한 행이 이를 복사했거나 이로부터 파생되었습니다.
    remedy: eval_dataset을 지정하거나 이 val_size로 행을 다시 생성하세요.
  moved_left_out:
    cause: "학습으로 옮겨져 제외한 검증 예제: {count}개({where})."
    remedy: 조치할 필요는 없습니다. 수정되었거나 train_only로 표시된 예제입니다.
  sources_left_out:
    cause: "학습 행을 생성하는 데 쓰여 제외한 검증 예제: {count}개({where})."
    remedy: 검증에 쓰려면 이 eval_dataset을 지정해 행을 다시 생성하세요.
  marked_left_out:
    cause: "모델이 생성했거나 train_only로 표시되어 제외한 검증 예제: {count}개({where})."
    remedy: 조치할 필요는 없습니다. 나머지 행으로 검증합니다.
  made_from_test:
    cause: "테스트 행에서 파생되어 학습하지 않는 모델 생성 예제: {count}개({where})."
    remedy: 조치할 필요는 없습니다. 이를 학습하면 테스트 결과가 실제보다 좋게 나옵니다.
  too_few_prompts:
    cause: 예제를 {wanted}개가 아닌 {held}개만 떼어 두었습니다. 프롬프트가 같은 행은 한쪽에만 두는데, 데이터에 서로 다른 프롬프트가 너무 적습니다.
    remedy: 프롬프트가 다른 행을 추가하거나 eval_dataset을 지정하세요.
  prompts_trained_before:
    cause: 예제를 {wanted}개가 아닌 {held}개만 떼어 두었습니다. 나머지 프롬프트는 이 실행의 시작 모델이 이미 학습했습니다.
    remedy: 새 프롬프트가 있는 행을 추가하거나 eval_dataset을 지정하세요.
  trained_prompts_unknown:
    cause: "{run} 실행에는 프롬프트 기록이 없고, 데이터도 사라졌거나 바뀌었을 수 있습니다. 학습하지 않은 것으로 간주한 행 중 일부가 학습에 쓰였을 수 있습니다."
    remedy: 점수를 확신하려면 그 실행의 데이터에 든 적이 없는 행으로 평가하세요.
  few_trained:
    cause: 전체 토큰의 {share}만 학습됩니다.
    remedy: 답변 열이 맞는지 확인하세요. 프롬프트가 짧으면 학습이 빨라집니다.
  no_rule_matched:
    cause: loss_scale의 규칙과 일치하는 답변이 없습니다.
    remedy: 마커의 철자를 확인하세요. 도구 호출에 react 규칙을 쓰려면 tools_prompt가 react여야 합니다.
  stream_audited:
    cause: 데이터를 스트리밍하므로 각 데이터셋의 처음 {rows}행만 점검했습니다. 검증 데이터와 샘플은 앞부분에서 가져오며, 셔플은 버퍼 안에서만 이루어집니다.
    remedy: 정렬된 파일은 스트리밍하기 전에 섞으세요. 뒤쪽의 사용할 수 없는 행은 건너뛰고 개수를 집계합니다.
  long_refused:
    cause: "최대 시퀀스 길이(cutoff_len {cutoff})보다 긴 예제: {count}개({where})."
    remedy: cutoff_len을 {needed}까지 늘리거나, long_examples를 truncate 또는 drop으로 설정하세요.
  not_text:
    cause: "{file} 파일은 텍스트 파일이 아닙니다."
    remedy: UTF-8 텍스트로 저장하세요. 통합 문서나 압축 파일은 이름만 바꿔서는 변환되지 않습니다.
  bad_encoding:
    cause: "{file}의 {line}번째 줄에 {encoding} 인코딩이 아닌 바이트가 있습니다."
    remedy: UTF-8로 다시 저장하거나 dataset_encoding에 인코딩을 지정하세요.
  guessed_encoding:
    cause: '{file} 파일은 유니코드가 아닙니다. {encoding} 인코딩으로 읽은 결과는 "{sample}"입니다.'
    remedy: 글자가 깨져 보이면 UTF-8로 저장하거나 dataset_encoding에 인코딩을 지정하세요.
  unknown_encoding:
    cause: "{encoding} 인코딩은 없습니다."
    remedy: cp1250, latin-1, gbk처럼 Python이 인식하는 이름을 지정하세요.
  data_empty:
    cause: "{file}에 예제가 없습니다."
    remedy: 표에는 헤더와 그 아래의 행이, JSON에는 예제마다 객체 하나가 필요합니다.
  data_unreadable:
    cause: "{file}에서 읽을 수 있는 행이 없습니다. {row}행: {reason}."
    remedy: 표에는 헤더와 그 아래의 행이, JSON에는 예제마다 객체 하나가 필요합니다.
  csv_quotes:
    cause: "{file}의 {row}행에서 따옴표로 시작한 셀이 제대로 닫히지 않았습니다."
    remedy: 셀 전체를 따옴표로 감싸고, 셀 안의 따옴표는 두 번 쓰세요.
  json_syntax:
    cause: "{file}의 {line}번째 줄이 올바른 JSON이 아닙니다: {reason}."
    remedy: 해당 줄을 고치세요.
  column_repeats:
    cause: "{file}에 {column} 열이 둘 이상 있습니다."
    remedy: 하나만 남기고 이름을 바꾸거나 삭제하세요.
  unknown_role:
    cause: '"{role}" 역할은 열에 지정할 수 없습니다.'
    remedy: "사용 가능한 역할: {roles}. {{prompt: text}}처럼 역할을 앞에 쓰세요."
  column_missing:
    cause: '{file}에 "{column}" 열이 없습니다.'
    remedy: "파일에 있는 열: {found}."
  role_takes_one:
    cause: "{role} 역할에는 열을 하나만 지정할 수 있습니다."
    remedy: "리스트를 받는 역할: {roles}."
  pair_columns_differ:
    cause: 선호 답변과 비선호 답변의 열 개수가 다릅니다.
    remedy: 양쪽에 같은 필드를 같은 순서로 나열하세요.
  column_named_twice:
    cause: "{role}의 리스트에 같은 열이 두 번 나옵니다."
    remedy: 각 열을 한 번만 지정하세요.
  answers_unclear:
    cause: "{file}의 다음 열 중에 정답이 있는지 분명하지 않습니다: {columns}."
    remedy: 열을 선택하거나 정답이 없다고 지정하세요.
  answers_not_found:
    cause: "{file}에서 정답을 찾지 못해 행을 채점하지 않습니다. 사용하지 않는 열: {columns}."
    remedy: 그중에 정답 열이 있으면 선택하세요. 행 템플릿을 쓴다면 열 이름을 템플릿의 슬롯 이름과 같게 하세요.
  prompt_incomplete:
    cause: "모델이 답하는 데 {file}의 다음 부분이 필요한지 알 수 없습니다: {columns}."
    remedy: 프롬프트에 넣을지 선택하세요.
  label_ambiguous:
    cause: "{file}의 label 열이 무엇을 뜻하는지 알 수 없습니다. {row}행의 값은 \"{label}\"입니다."
    remedy: 어떻게 해석할지 선택하세요.
  split_unclear:
    cause: "학습 데이터인지 알 수 없습니다: {files}."
    remedy: 용도를 선택하세요. 선택은 file_splits 옵션에 저장됩니다.
  nothing_to_train_on:
    cause: "{name}의 모든 데이터가 홀드아웃되었거나 무시됩니다: {files}."
    remedy: 학습 데이터를 추가하거나 이 데이터로 학습하도록 선택하세요.
  held_out_unclear:
    cause: "{name}에 검증용이나 테스트용임이 분명한 파일이 없습니다. 파일 목록: {files}."
    remedy: 사용할 파일을 지정하세요.
  split_missing:
    cause: "{name}에 {split} 스플릿이 없습니다."
    remedy: "스플릿 목록: {splits}."
  held_out_files_seen:
    cause: "{files}의 모든 프롬프트가 학습 데이터에도 있어 올바른 점수를 낼 수 없습니다."
    remedy: 이 파일을 제외하면 다른 행을 대신 떼어 둡니다. 또는 해당 행을 학습 데이터에서 삭제하세요.
  validates_on_files:
    cause: "검증 데이터로 떼어 둔 파일: {files}."
    remedy: 다른 행으로 검증하려면 eval_dataset이나 val_size를, 이 파일로 학습하려면 file_splits를 설정하세요.
  validates_on_sample:
    cause: "떼어 두고 그중 무작위 {count}개 행을 검증 데이터로 쓰는 파일: {files}."
    remedy: 전체 행이나 다른 행으로 검증하려면 eval_dataset을 설정하세요.
  files_held_out:
    cause: "떼어 두고 학습하지 않는 파일: {files}."
    remedy: 테스트 데이터로 모델을 채점하려면 평가 탭에서 {name} 데이터를 지정하세요. 학습에 쓰려면 file_splits를 설정하세요.
  columns_same:
    cause: "{column} 열이 프롬프트와 답변에 모두 지정되었습니다."
    remedy: 서로 다른 두 열을 선택하세요.
  shape_unknown:
    cause: "{file}의 어느 열이 프롬프트와 답변인지 알 수 없습니다. 파일에 있는 열: {found}."
    remedy: "열을 선택하거나 설정에 columns: {{prompt: NAME, response: NAME}} 형식으로 쓰세요. 일반 텍스트는 {{text: NAME}}입니다."
  shape_ambiguous:
    cause: "{file} 파일을 읽는 방법이 여러 가지입니다: {readings}."
    remedy: "열을 선택하거나 설정에 columns: {{prompt: NAME, response: NAME}} 형식으로 쓰세요."
  rows_dropped:
    cause: "{rows}행 중 {dropped}행을 건너뜁니다. {reasons}."
    remedy: 데이터 탭에서 수정하거나 제외할 수 있습니다. 전체 목록은 데이터 탭이나 tuneboard check --json에서 볼 수 있습니다.
  too_many_dropped:
    cause: "{rows}행 중 {dropped}행을 사용할 수 없습니다. {reasons}."
    remedy: 해당 행을 고치거나, max_dropped_share를 높여 나머지 행으로 학습하세요.
  tokenizer_unfit:
    cause: 토크나이저에 없는 문자 때문에 이 모델은 {rows}행 중 {dropped}행을 읽거나 쓸 수 없습니다. {reasons}.
    remedy: 다국어 모델이나, Qwen처럼 토크나이저가 모든 문자를 표현하는 디코더 등 다른 모델을 선택하세요.
  nothing_usable:
    cause: "{rows}행 모두 사용할 수 없습니다. {reasons}."
    remedy: 행을 고치고, 올바른 열을 읽고 있는지 확인하세요.
  cutoff_short:
    cause: cutoff_len이 {cutoff}이면 예제 {rows}개 중 {count}개가 들어가지 않습니다.
    remedy: 모델이 지원한다면 예제가 온전히 들어가도록 cutoff_len을 {needed}까지 늘리세요.
  context_short:
    cause: 예제 {rows}개 중 {count}개가 모델의 한도인 {cutoff}토큰보다 깁니다. 가장 긴 예제는 {needed}토큰입니다.
    remedy: 컨텍스트가 더 긴 모델을 선택하거나, rope_scaling을 설정하거나, 예제를 줄이세요. 나머지로 학습하려면 long_examples를 drop으로 설정하세요.
  memory_short:
    cause: 예제 {rows}개 중 {count}개가 이 머신의 메모리에 들어갈 것으로 예상되는 {cutoff}토큰보다 깁니다. 가장 긴 예제는 {needed}토큰입니다.
    remedy: LoRA, quantization_bit 4 또는 더 작은 모델로 메모리를 아끼세요. 그래도 시도하려면 cutoff_len을 {needed}까지 늘리세요. 나머지로 학습하려면 long_examples를 drop으로 설정하세요.
  answers_cut:
    cause: "cutoff_len({cutoff})에서 잘려, 멈추는 법을 가르치는 EOS 토큰을 잃는 답변: {count}개({where})."
    remedy: cutoff_len을 늘리거나(가장 긴 예제는 {needed}토큰) long_examples를 whole로 설정하세요.
  cutoff_held:
    cause: cutoff_len({wanted})이 모델의 컨텍스트 길이를 넘어 {limit}토큰으로 제한합니다.
    remedy: 값을 낮추거나, rope_scaling을 설정하거나, 컨텍스트가 더 긴 모델을 선택하세요.
  validation_takes_all:
    cause: val_size가 예제 {total}개를 모두 검증용으로 떼어 내어 학습할 예제가 남지 않습니다.
    remedy: 값을 낮추거나 0으로 설정하세요.
  data_read_otherwise:
    cause: 이 실행은 이전 버전의 Tuneboard에서 시작했는데, 데이터에서 더는 같은 토큰이 나오지 않습니다. 파일이 수정되었거나 이 버전이 다르게 읽기 때문입니다. 시작할 때의 토큰은 캐시에 없습니다.
    remedy: 파일을 수정했다면 이전 파일을 복원하세요. 아니라면 이전 버전으로 재개하거나, 모델에 {checkpoint} 경로를 지정한 새 실행으로 학습한 내용을 이어 가세요.
  sweep_data_changed:
    cause: 트라이얼 {trial}에서 읽은 뒤 {name} 데이터가 바뀌어 이후 트라이얼을 이전 것과 비교할 수 없습니다.
    remedy: 이전 데이터를 복원하고 스윕을 재개하거나 새 스윕을 시작하세요.
  data_changed:
    cause: 이 실행을 시작한 뒤 데이터 또는 모델의 토크나이저가 바뀌었습니다.
    remedy: 이전 파일을 복원하고 재개하거나 새 실행을 시작하세요.

  # Models
  model_folder_missing:
    cause: "{path}에 폴더가 없습니다."
    remedy: 모델의 config.json이 있는 폴더나 Hub ID를 지정하세요.
  model_unknown:
    cause: 폴더에서도 Hugging Face Hub에서도 {model} 모델을 찾지 못했습니다.
    remedy: 철자를 확인하세요. Hub ID는 owner/name 형식입니다. 비공개 모델은 HF_TOKEN을 설정하고 Tuneboard를 다시 시작하세요.
  model_gated:
    cause: "{model} 모델은 접근이 제한되어 있으며, 접근 권한이 없습니다."
    remedy: https://huggingface.co/{model} 페이지에서 약관에 동의한 뒤 "hf auth login"을 실행하거나 HF_TOKEN을 설정하세요.
  model_no_revision:
    cause: "{model} 모델에 {revision} 리비전이 없습니다."
    remedy: 존재하는 브랜치, 태그, 커밋을 지정하거나 model_revision을 비워 두세요.
  model_offline:
    cause: "{model} 모델은 폴더가 아니고 캐시에도 온전히 있지 않은데, HF_HUB_OFFLINE이 설정되어 있습니다."
    remedy: 철자를 확인하거나, 다운로드할 수 있도록 HF_HUB_OFFLINE을 해제하세요.
  hub_token_lacks_permission:
    cause: Hugging Face fine-grained 토큰에 {name} 읽기 권한이 없습니다.
    remedy: https://huggingface.co/settings/tokens 에서 토큰을 편집해 공개 gated 저장소 읽기 권한을 주거나 Read 유형의 토큰을 쓰세요. {url} 에서 약관에도 동의해야 합니다.
  hub_token_invalid:
    cause: Hugging Face Hub가 {name} 요청의 토큰을 거부했습니다. 잘못 입력되었거나 만료 또는 폐기된 토큰입니다.
    remedy: https://huggingface.co/settings/tokens 에서 새로 만들고 "hf auth login"를 실행하세요. HF_TOKEN이 설정되어 있으면 그것이 우선하므로 값을 바꾸고 Tuneboard를 다시 시작하세요.
  hub_access_not_granted:
    cause: "{name}은(는) gated 저장소이며, Hugging Face 계정에 접근이 승인되지 않았습니다."
    remedy: "\"hf auth whoami\"에 나오는 계정으로 {url} 에서 약관에 동의하세요. 이미 동의했다면 작성자의 승인 여부가 그 페이지에 표시됩니다."
  hub_forbidden:
    cause: "Hugging Face Hub가 {name} 제공을 거부했습니다: {reason}"
    remedy: 토큰의 계정으로 {url} 을(를) 열어 보세요. 열린다면 토큰 권한과 프록시 또는 HF_ENDPOINT를 확인하세요.
  hub_rate_limited:
    cause: 요청이 너무 많아 Hugging Face Hub가 {name} 제공을 제한했습니다.
    remedy: 5분 뒤 다시 시도하세요. 로그인하지 않으면 같은 주소의 모든 사용자가 한도를 공유하므로 "hf auth login"을 실행하세요.
  hub_down:
    cause: "{name}을(를) 받는 중 Hugging Face Hub에 오류가 발생했습니다: {reason}"
    remedy: 나중에 다시 시도하고 https://status.huggingface.co 를 확인하세요. HF_ENDPOINT가 설정되어 있다면 그 서버의 문제일 수 있습니다.
  hub_set_gated:
    cause: 데이터셋 {name}은(는) gated인데 Hugging Face Hub에 로그인되어 있지 않습니다.
    remedy: "{url} 에서 약관에 동의한 뒤 \"hf auth login\"을 실행하거나 HF_TOKEN을 설정하세요."
  hub_set_offline:
    cause: 데이터 {name}은(는) 경로가 아니고 캐시에도 없으며, Hub 연결이 꺼져 있습니다.
    remedy: 철자를 확인하거나 HF_HUB_OFFLINE과 HF_DATASETS_OFFLINE을 해제해 다운로드하세요.
  hub_unreachable:
    cause: "Hugging Face Hub에 연결할 수 없습니다({model}): {reason}"
    remedy: 네트워크를 확인하고 다시 시도하거나, 모델이 있는 폴더를 지정하세요.
  model_no_config:
    cause: "{model}에 읽을 수 있는 config.json이 없어 transformers로 로드할 수 없습니다."
    remedy: 원본 모델을 선택하세요. GGUF 파일과 어댑터는 베이스 모델로 쓸 수 없습니다.
  model_no_weights:
    cause: "{model}에 safetensors 또는 PyTorch 형식의 가중치가 없습니다."
    remedy: 원본 모델을 선택하거나 다시 다운로드하세요.
  model_no_tokenizer:
    cause: "{model}에 토크나이저 파일이 없습니다."
    remedy: 모델의 토크나이저를 같은 폴더에 저장하세요.
  model_not_causal:
    cause: "{model} 모델은 텍스트를 생성하지 않는 {kind} 모델입니다."
    remedy: 텍스트를 레이블로 분류하려면 classify 단계로 학습하세요. 그 외에는 채팅 모델을 선택하세요.
  model_incomplete:
    cause: "{model}에 {first} 등 가중치 {count}개가 없습니다."
    remedy: 다시 다운로드하거나, 텍스트 생성용으로 저장된 모델을 선택하세요.
  model_unloadable:
    cause: "{model} 모델을 로드하지 못했습니다: {reason}"
    remedy: 파일이 온전한지, 인과적 언어 모델(causal LM)인지 확인하세요. 자세한 내용은 로그에 있습니다.
  model_needs_code:
    cause: "{model} 모델에는 자체 Python 코드가 필요하며, 이 코드는 사용자 권한으로 실행됩니다."
    remedy: 코드를 읽어 보고 신뢰할 수 있으면 trust_remote_code를 설정하세요.
  remote_code_forbidden:
    cause: 이 대시보드는 모델의 자체 코드나 보상 파일을 실행하지 않습니다.
    remedy: trust_remote_code를 끄거나, 터미널을 사용하거나, --allow-remote-code로 대시보드를 시작하세요.
  unknown_target:
    cause: 모델에 LoRA로 학습할 수 있는 {target} 선형 레이어가 없습니다.
    remedy: "다음 중에서 선택하세요: {known}."
  tokenizer_no_offsets:
    cause: 모델에 fast 토크나이저가 없어 토큰 오프셋으로 답변과 프롬프트를 구분할 수 없습니다.
    remedy: tokenizer.json이 포함된 모델 사본을 선택하세요.
  tokenizer_no_end:
    cause: 모델의 토크나이저에 EOS 토큰이 없어 모델이 멈추는 법을 배울 수 없습니다.
    remedy: tokenizer_config.json에 eos_token을 설정하거나 다른 모델을 선택하세요.
  template_missing:
    cause: "{path}에 템플릿 파일이 없습니다."
    remedy: 경로를 확인하세요.
  template_unknown:
    cause: 내장 채팅 템플릿 중에 {name} 템플릿은 없습니다.
    remedy: "{known} 중에서 선택하거나 .jinja 파일을 지정하세요. 비워 두면 모델의 템플릿을 사용합니다."
  template_syntax:
    cause: "채팅 템플릿의 {line}번째 줄이 올바른 Jinja가 아닙니다: {reason}"
    remedy: 해당 줄을 고치세요.
  end_token_trained:
    cause: 모델이 EOS 토큰({token})을 학습한 적이 없어 이 토큰의 임베딩을 어댑터와 함께 학습합니다.
    remedy: 서빙하기 전에 실행을 내보내세요. 일부 서버는 이런 어댑터를 로드하지 못합니다.
  base_file_changed:
    cause: "{model}의 모델이 이 실행을 학습할 때와 다릅니다. {file}의 {key} 값이 바뀌었습니다."
    remedy: 이전 파일을 복원하거나 새 실행을 시작하세요. Hub 모델은 캐시된 사본을 삭제하면 다시 다운로드됩니다.
  base_value_changed:
    cause: "{model}의 모델이 이 실행을 학습할 때와 다릅니다. {file}의 {key} 값이 바뀌었습니다({before} → {after})."
    remedy: 이전 값을 복원하거나 새 실행을 시작하세요. Hub 모델은 캐시된 사본을 삭제하면 다시 다운로드됩니다.
  outputs_changed:
    cause: 지금 로드한 실행과 학습 때의 로짓 차이({difference})가 허용치({allowed})를 넘습니다.
    remedy: 그 뒤로 실행의 파일, 베이스 또는 라이브러리가 바뀌었습니다. 파일을 복원하거나 run.json에 적힌 버전으로 되돌리세요.
  base_changed:
    cause: "{model}의 가중치가 이 실행의 어댑터를 학습할 때와 다릅니다."
    remedy: 이전 가중치를 복원하거나 새 실행을 시작하세요.
  no_compiler:
    cause: 이 GPU에서 학습하려면 C 컴파일러와 Python 헤더가 필요한데, 그중 하나가 없습니다.
    remedy: 설치한 뒤 재개하세요(Debian, Ubuntu에서는 gcc와 python3-dev).
  template_runs_away:
    cause: 채팅 템플릿이 {seconds}초 넘게 실행되거나, 너무 깊게 중첩되거나, 입력보다 훨씬 많은 텍스트를 만듭니다.
    remedy: 지나치게 큰 루프나 반복이 있는지 확인하거나 chat_template으로 다른 템플릿을 선택하세요.
  template_broken:
    cause: "간단한 질문과 답변에도 템플릿을 적용할 수 없습니다: {reason}."
    remedy: 템플릿을 고치거나 chat_template으로 다른 템플릿을 선택하세요.
  template_drops_answer:
    cause: 채팅 템플릿이 질문이나 답변을 누락합니다.
    remedy: 템플릿을 고치거나 chat_template으로 다른 템플릿을 선택하세요.
  plain_template:
    cause: 모델에 채팅 템플릿이 없어 단순한 템플릿을 사용하고 결과와 함께 저장합니다.
    remedy: 결과 모델의 프롬프트는 apply_chat_template으로 만드세요. 다른 템플릿은 chat_template으로 선택합니다.
  system_shared:
    cause: "모든 대화의 시스템 프롬프트가 같아 이 실행의 시스템 프롬프트로 삼습니다: “{system}”"
    remedy: 조치할 필요는 없습니다. 대화에 시스템 프롬프트가 없으면 채팅, serve, 평가, 내보낸 모델에서 이것을 사용합니다.
  system_in_user:
    cause: 모델의 채팅 템플릿에 시스템 프롬프트 자리가 없어 첫 사용자 메시지 앞에 넣습니다.
    remedy: 모델을 사용할 때도 같은 위치에 넣으세요. Tuneboard의 채팅과 내보내기는 이렇게 처리합니다.

  # Runs
  not_a_run:
    cause: "{path} 폴더는 Tuneboard 학습 실행의 폴더가 아닙니다."
    remedy: tuneboard runs로 확인하세요.
  run_unknown:
    cause: "{workspace} 워크스페이스에 {run} 실행이 없습니다."
    remedy: tuneboard runs로 확인하거나 실행 폴더의 경로를 지정하세요.
  run_unknown_near:
    cause: "{run} 실행이 없습니다."
    remedy: 혹시 {nearest}인가요?
  run_ambiguous:
    cause: 이름이 {run}인 실행이 여러 개입니다.
    remedy: "그중 하나의 폴더를 지정하세요: {paths}"
  not_running:
    cause: "{run} 실행은 진행 중이 아닙니다. 현재 상태: {state}."
    remedy: 중단할 작업이 없습니다.
  still_running:
    cause: "{run} 실행 또는 그 내보내기가 아직 진행 중입니다."
    remedy: 끝날 때까지 기다리거나 먼저 중단하세요.
  already_finished:
    cause: "{run} 실행은 이미 완료되었습니다."
    remedy: 더 오래 학습하려면 복제한 뒤 에포크를 늘리세요.
  other_host:
    cause: "{run} 실행은 {host}에서 진행 중입니다."
    remedy: 그 머신에서 중단하세요.
  record_restored:
    cause: "{path} {damage}. 마지막 정상 사본을 사용합니다."
    remedy: 조치할 필요는 없습니다. 다음 변경 때 손상된 파일은 이름 앞에 damaged-를 붙여 같은 위치에 보관합니다.
  record_rebuilt:
    cause: "{path} {damage}. 남은 내용과 다른 파일로 다시 만들었습니다."
    remedy: 메모와 경고가 사라졌을 수 있고, 학습 후 베이스 모델이 바뀌어도 감지하지 못할 수 있습니다. 다음 변경 때 손상된 파일은 이름 앞에 damaged-를 붙여 같은 위치에 보관합니다.
  record_lost:
    cause: "{path} {damage}. 다른 파일만으로는 다시 만들 수 없습니다."
    remedy: 파일을 고치거나 백업에서 복원하세요. 또는 이 항목을 삭제하고 다시 시작하세요.
  folder_read_only:
    cause: "{path} 폴더는 읽기 전용입니다."
    remedy: 그 안의 실행은 목록 보기, 열람, 채팅, 다른 폴더로 내보내기만 할 수 있습니다. 그 밖의 작업은 쓰기 권한을 주거나 사본에서 하세요.
  best_trial_deleted:
    cause: 1위 트라이얼({name})이 삭제되었습니다. 점수는 {score}입니다.
    remedy: 리더보드에 설정값이 남아 있어 다시 학습할 수 있습니다.
  newer_format:
    cause: "{run} 실행은 더 최신 버전의 Tuneboard로 만들어졌습니다."
    remedy: Tuneboard를 업그레이드하세요.
  interrupted:
    cause: 실행의 프로세스가 사라졌습니다. 머신이 재시작되었거나 프로세스가 강제 종료된 것 같습니다.
    remedy: 재개하면 마지막 체크포인트부터 이어집니다.
  worker_killed:
    cause: 워커가 강제 종료되었습니다(SIGKILL). 대개 시스템 메모리가 부족할 때(OOM) 발생합니다.
    remedy: 다른 프로그램을 닫고 재개하세요. 반복되면 더 작은 모델을 쓰거나 cutoff_len을 낮추세요.
  worker_crashed:
    cause: 워커가 비정상 종료되었습니다({signal}).
    remedy: 재개하면 마지막 체크포인트부터 이어집니다. 반복되면 로그에서 원인 라이브러리를 찾아보세요.
  worker_exited:
    cause: 워커가 이유를 남기지 않고 종료되었습니다(종료 코드 {status}).
    remedy: 로그의 끝부분을 확인하세요.
  out_of_memory:
    cause: 실행 중 메모리가 부족해졌습니다(OOM).
    remedy: 다른 프로그램을 닫고 재개하거나, LoRA, quantization_bit 4 또는 더 작은 모델을 사용하세요.
  example_too_large:
    cause: 모든 레이어에 그래디언트 체크포인팅을 적용하고 단독으로 처리해도 {tokens}토큰 예제 하나가 메모리에 들어가지 않습니다(OOM).
    remedy: cutoff_len을 낮추거나, 다른 프로그램을 닫거나, LoRA, quantization_bit 4 또는 더 작은 모델을 사용하세요.
  fast_path_unsupported:
    cause: 고속 경로는 이 모델을 지원하지 않습니다({reason}).
    remedy: 기본 경로를 사용합니다. 더 느리지만 학습 결과는 같습니다.
  fast_path_leaks:
    cause: 이 모델에서는 같은 마이크로 배치의 예제들이 서로를 참조하게 됩니다.
    remedy: 기본 경로를 사용합니다. 더 느리지만 예제가 서로 분리됩니다.
  fast_path_differs:
    cause: 작은 배치에서 고속 경로와 기본 경로의 결과가 달랐습니다(손실의 {loss}, 그래디언트의 {gradient}만큼).
    remedy: 더 느린 기본 경로를 사용합니다.
  fast_path_failed:
    cause: "실행 도중 고속 경로에서 오류가 발생했습니다({reason})."
    remedy: 해당 스텝을 기본 경로에서 다시 계산했고, 이후에도 기본 경로로 계속합니다. 더 느리지만 학습 결과는 같습니다.
  vllm_failed:
    cause: vLLM을 사용하지 않습니다({reason}).
    remedy: 대신 Tuneboard 자체 엔진으로 생성합니다. 처음부터 vLLM을 건너뛰려면 TUNEBOARD_VLLM=0으로 설정하세요.
  fast_path_restart:
    cause: "실행 도중 고속 경로에서 오류가 발생했습니다({reason})."
    remedy: "실행은 마지막 체크포인트부터 기본 경로로 계속됩니다. 더 느리지만 학습 결과는 같습니다. 여러 머신에서는 직접 재개하세요."
  fast_path_bypassed:
    cause: extra_args의 {key} 인수에는 TRL 자체 연산이 필요합니다.
    remedy: 더 느린 기본 경로를 사용합니다.
  no_cuda_graphs:
    cause: CUDA 그래프를 사용하지 않습니다({reason}).
    remedy: CUDA 그래프 없이 계속합니다. 더 느리지만 학습 결과는 같습니다.
  shift_attn_needs_fast_path:
    cause: 시프트 희소 어텐션에는 고속 경로가 필요하지만, 이 모델이나 데이터 또는 옵션 때문에 쓸 수 없습니다.
    remedy: shift_attn을 끄세요. 또는 fast_path를 켜고 flash_attn을 auto로 둔 채 이미지, 가중치 샤딩, device_map, NEFTune, 프롬프트 튜닝, 동적 RoPE를 쓰지 마세요.
  shift_attn_dropped:
    cause: 실행이 고속 경로를 벗어났으며, 기본 경로에는 시프트 희소 어텐션이 없습니다.
    remedy: 전체 어텐션으로 계속합니다. 정확하지만 더 오래 걸립니다.
  not_compiled:
    cause: 모델을 컴파일하지 못했습니다. {reason}
    remedy: 컴파일 없이 계속합니다. 더 느리지만 학습 결과는 같습니다.
  extra_missing:
    cause: 필요한 {package} 패키지가 설치되어 있지 않습니다.
    remedy: "다음 명령으로 설치하세요: pip install 'tuneboard[{extra}]'"
  disk_full:
    cause: 디스크가 가득 찼습니다.
    remedy: 공간을 확보한 뒤 재개하거나 다시 시도하세요. 이미 저장된 체크포인트는 온전합니다.
  disk_too_small:
    cause: 디스크 공간이 부족합니다. 체크포인트와 결과에 {needed} GiB가 필요한데 여유 공간은 {free} GiB입니다.
    remedy: 공간을 확보하고 재개하세요. save_total_limit을 낮추거나 output_dir을 다른 디스크로 지정해도 됩니다.
  float16_left:
    cause: 이 모델의 활성값이 float16의 상한인 65,504를 넘습니다.
    remedy: 대신 {dtype}(으)로 계산합니다. bfloat16이 없는 GPU에서는 더 느립니다.
  float16_overflows:
    cause: "{key}이(가) float16을 요구하지만, 이 모델의 활성값은 65,504를 넘어 오버플로합니다."
    remedy: "{key}을(를) auto로 두면 동작하는 정밀도가 선택됩니다."
  float16_overflowed_step:
    cause: 스텝 {step}에서 모델의 수치가 float16의 상한인 65,504를 넘었습니다.
    remedy: fp16을 끄고 어떤 dtype도 float16으로 두지 않은 채 다시 시작하세요. 그래도 실패할 때만 학습률이 너무 높은 것입니다. 그 스텝 이전의 체크포인트는 남아 있습니다.
  float16_overflowed_answer:
    cause: 이 답변 도중에 모델이 float16에서 오버플로했습니다.
    remedy: 다시 질문하세요. 이제부터 범위가 더 넓은 dtype으로 계산합니다.
  engine_failed:
    cause: 이 모델에서는 연속 배칭이 동작하지 않습니다({reason}).
    remedy: transformers의 generate로 답변합니다. 더 느리지만 답변은 같습니다.
  export_overflows:
    cause: 이 모델의 활성값은 float16에서 오버플로하므로, 그 정밀도로 내보내면 잘못된 답을 냅니다.
    remedy: export_dtype을 크기가 같은 bfloat16이나 float32로 설정하세요.
  not_finite:
    cause: 스텝 {step}에서 학습이 발산했습니다. 손실 또는 가중치가 유한한 값이 아닙니다(NaN).
    remedy: learning_rate를 {rate}보다 훨씬 낮춰 다시 시작하세요. 그 스텝 이전의 체크포인트는 남아 있습니다.
  unexpected:
    cause: "예기치 않은 오류가 발생했습니다: {error}"
    remedy: 발생 위치는 로그의 트레이스백에 있습니다. 이 문제를 제보해 주세요.
  checkpoint_damaged:
    cause: 스텝 {step}의 체크포인트가 손상되었거나 일부만 저장되어 그 이전부터 재개했습니다.
    remedy: 해당 스텝은 다시 학습합니다. 남은 파일은 {path}에 있습니다.
  advice_diverging:
    cause: 학습이 발산하고 있습니다. {metric} 값이 스텝 {step}에서 {before}, 지금은 {now}입니다.
    remedy: 재시도하면 같은 행으로 {old_rate} 대신 {rate}의 학습률을 써서 새 실행을 시작합니다. 이 실행은 여기서 끝나며 보관됩니다.
  advice_not_finite:
    cause: 스텝 {step}에서 학습이 발산했습니다. 손실이나 가중치가 더는 유한한 값이 아닙니다(NaN).
    remedy: 재시도하면 같은 행으로 {old_rate} 대신 {rate}의 학습률을 써서 새 실행을 시작합니다. 이 실행은 보관됩니다.
  advice_overfitting:
    cause: 과적합되고 있습니다. {metric} 값이 스텝 {step}에서 {before}, 지금은 {now}입니다.
    remedy: 여기서 멈추고 스텝 {kept}의 체크포인트를 이 실행의 모델로 쓰세요. 나중에 재개할 수도 있습니다.
  advice_overfitted:
    cause: 과적합되었습니다. {metric} 값이 스텝 {step}에서 {before}, 마지막에는 {now}입니다.
    remedy: 스텝 {kept}의 체크포인트를 이 실행의 모델로 쓰세요. 마지막 스텝의 체크포인트는 남습니다.
  advice_overfitted_in_use:
    cause: 과적합되었습니다. {metric} 값이 스텝 {step}에서 {before}, 마지막에는 {now}입니다.
    remedy: 이 실행의 모델은 스텝 {kept}의 체크포인트이므로 따로 할 일은 없습니다.
  advice_overfitted_choose:
    cause: 과적합되었습니다. {metric} 값이 스텝 {step}에서 {before}, 마지막에는 {now}입니다.
    remedy: 결과는 교체할 수 없습니다. 평가, 예측, 내보내기를 할 때 스텝 {kept}의 체크포인트를 선택하세요.
  advice_overfitted_not_kept:
    cause: 과적합되고 있습니다. {metric} 값이 스텝 {step}에서 {before}, 지금은 {now}입니다.
    remedy: 그 시점의 체크포인트는 보관되지 않았습니다. 에포크를 줄이거나 keep_best_checkpoint를 auto로 두세요.
  advice_unconverged:
    cause: 아직 수렴하지 않았습니다. {metric} 값이 스텝 {step}에서 {before}, 지금은 {now}이며 계속 좋아지고 있습니다.
    remedy: 같은 행으로 {length} 동안 새로 실행하면 더 좋아질 가능성이 높습니다. 이 실행은 보관됩니다.
  no_such_advice:
    cause: "{run}에는 지금 적용할 수 있는 해당 권장 조치가 없습니다."
    remedy: 권장 조치는 곡선에 따라 바뀌므로 실행을 다시 확인하세요.
  result_needed:
    cause: "{other}의 기반이므로 {run}의 결과를 교체할 수 없습니다."
    remedy: 평가, 예측, 내보내기를 할 때 스텝 {step}의 체크포인트를 선택하세요.
  data_changed_since:
    cause: 학습 이후 {run}의 데이터가 바뀌어, 새 실행에서는 홀드아웃 행이 달라집니다.
    remedy: 데이터를 원래대로 되돌리세요. 현재 데이터로 학습하려면 실행을 복제하세요.
  got_worse:
    cause: 검증 손실이 {first}에서 {last}까지 올라 모델이 이전보다 나빠졌을 가능성이 높습니다.
    remedy: 학습률을 낮추거나, 에포크를 줄이거나, 예제를 늘려 보세요.
  overfitted:
    cause: 검증 손실이 스텝 {step}에서 가장 낮았고({best}), 마지막 값은 {last}입니다. 과적합의 징후입니다.
    remedy: 그 스텝 근처의 체크포인트를 내보내거나 에포크를 줄여 학습하세요.
  diverged:
    cause: 손실이 {first}에서 {last}까지 올라 모델이 이전보다 나빠졌을 가능성이 높습니다.
    remedy: 학습률을 낮춰 보세요.

  # Exports
  needs_run:
    cause: 실행을 선택하지 않았거나 선택한 실행이 삭제되었습니다.
    remedy: 목록에서 실행을 선택하세요.
  no_weights_yet:
    cause: "{run} 실행에는 결과도 체크포인트도 없습니다."
    remedy: 학습이 진행될 때까지 기다리거나 재개하세요.
  no_such_checkpoint:
    cause: 스텝 {step}의 온전한 체크포인트가 없습니다.
    remedy: "체크포인트가 있는 스텝: {steps}"
  checkpoint_gone:
    cause: 스텝 {step}의 체크포인트가 손상되었거나 삭제되었습니다.
    remedy: 다른 체크포인트를 선택하세요.
  run_unfinished_best:
    cause: 실행이 완료되지 않았습니다. 최신 체크포인트(스텝 {newest})보다 검증 결과가 좋은 스텝 {step}의 체크포인트를 사용합니다.
    remedy: 다른 가중치를 쓰려면 체크포인트를 선택하세요. 최종 결과가 필요하면 실행을 먼저 완료하세요.
  run_unfinished:
    cause: 실행이 완료되지 않아 스텝 {step}의 체크포인트를 사용합니다.
    remedy: 최종 결과가 필요하면 실행을 먼저 완료하세요.
  export_unloadable:
    cause: 내보낸 파일을 다시 로드할 수 없습니다. {reason}
    remedy: 내보낸 파일은 남기지 않았습니다. 디스크를 확인하고 다시 시도하세요.
  export_differs:
    cause: 내보낸 모델과 학습된 모델의 로짓 차이({difference})가 허용치({allowed})를 넘습니다.
    remedy: 내보낸 파일은 남기지 않았습니다. 실행 폴더의 어댑터는 PEFT로 계속 사용할 수 있습니다.
  export_scores_differ:
    cause: 내보낸 모델의 확률이 학습된 모델과 {difference}만큼 다릅니다. 허용치는 {allowed}입니다.
    remedy: 아무것도 저장하지 않았습니다. float32나 다른 형식으로 내보내세요.
  no_stock_classifier:
    cause: transformers에는 이 모델을 담을 수 있는 {kind} 아키텍처의 시퀀스 분류기가 없습니다.
    remedy: format=onnx로 내보내세요.
  onnx_untraceable:
    cause: "이 {kind} 모델은 ONNX로 변환할 수 없습니다: {reason}"
    remedy: 다른 형식으로 내보내세요.
  classifier_not_for_vllm:
    cause: 분류기의 어댑터에는 vLLM용 형식이 없습니다.
    remedy: 이 옵션을 끄거나 병합 모델로 내보내세요.
  export_is_base:
    cause: 내보낸 모델이 학습된 모델이 아니라 베이스 모델처럼 동작합니다. 병합 중 반올림으로 어댑터의 효과가 사라진 것 같습니다.
    remedy: 내보낸 파일은 남기지 않았습니다. 실행 폴더의 어댑터는 PEFT로 계속 사용할 수 있습니다.
  adapter_idle:
    cause: 어댑터에 따른 로짓 변화가 반올림 오차 수준이어서 내보낸 모델이 베이스와 거의 같습니다.
    remedy: 더 오래 학습하거나 학습률을 높이세요.
  export_gone:
    cause: 내보낸 파일이 더는 {path}에 없습니다.
    remedy: 다시 내보내세요.
  export_changed:
    cause: 내보낸 뒤 {path}의 파일이 변경되었거나 교체되었습니다.
    remedy: 새 폴더로 다시 내보내세요.
  export_out_of_reach:
    cause: "{path} 경로는 이 대시보드가 읽을 수 있는 폴더 밖으로 이어집니다."
    remedy: 그 위치에서 파일을 직접 가져오거나, --allow로 그 폴더를 지정해 대시보드를 시작하세요.
  export_promised:
    cause: 다른 작업이 {path}에 쓸 예정입니다.
    remedy: 다른 폴더를 선택하거나 그 작업이 끝날 때까지 기다리세요.
  export_in_own_folder:
    cause: "{path} 폴더는 Tuneboard가 다른 용도로 사용합니다."
    remedy: "{exports} 안이나 워크스페이스 밖의 새 폴더를 선택하세요."
  template_differs_with_tools:
    cause: 도구나 추론 과정이 있는 대화에서는 내보낸 채팅 템플릿이 채팅 탭과 다른 프롬프트를 만듭니다.
    remedy: 다른 대화에는 영향이 없습니다. 이런 대화에는 tuneboard serve를 사용하세요.
  llama_differs_with_tools:
    cause: 도구나 추론 과정이 있는 대화에서는 llama.cpp가 채팅 탭과 다른 프롬프트를 만듭니다.
    remedy: 다른 대화에는 영향이 없습니다. 이런 대화에는 tuneboard serve나 병합 모델을 사용하세요.
  ollama_reorders_tools:
    cause: Ollama는 템플릿을 적용하기 전에 도구의 파라미터와 호출 인수를 이름순으로 정렬하고 default 같은 스키마 키를 버립니다.
    remedy: 도구에 파라미터가 여러 개라면 Ollama에서 시험해 보거나, 그대로 유지하는 llama-server를 사용하세요.
  ollama_has_no_tools:
    cause: Modelfile로는 이 채팅 템플릿처럼 도구를 작성할 수 없어 Ollama가 도구가 있는 요청을 거부합니다.
    remedy: 템플릿을 그대로 실행하는 llama-server를 사용하거나 tools_prompt=hermes로 학습하세요.
  export_prompt_differs:
    cause: 내보낸 토크나이저가 질문을 학습 때와 다르게 토큰화합니다.
    remedy: 내보낸 파일은 남기지 않았습니다. 모델 이름과 함께 제보해 주세요.
  no_adapter:
    cause: 이 실행은 모델의 가중치를 직접 학습했으므로 어댑터가 없습니다.
    remedy: 병합 모델이나 GGUF로 내보내세요.
  vllm_takes_no_rows:
    cause: 이 어댑터는 베이스에 이미 있는 토큰의 임베딩을 바꾸는데, vLLM 형식에는 이를 담을 수 없습니다.
    remedy: vLLM이 그대로 로드할 수 있는 병합 모델로 내보내세요.
  no_quantizer:
    cause: "{type} 타입에는 llama.cpp의 llama-quantize가 필요한데 PATH에 없습니다."
    remedy: llama.cpp를 설치하거나 f16 또는 q8_0을 선택하세요.
  gguf_needs_converter:
    cause: "Tuneboard의 내장 GGUF 변환기가 지원하지 않는 항목입니다: {what}."
    remedy: Tuneboard를 시작하기 전에 {variable}에 llama.cpp의 convert_hf_to_gguf.py 경로를 설정하거나, 병합 모델로 내보내세요.
  gguf_unverifiable:
    cause: 이 모델의 GGUF는 llama.cpp로만 검증할 수 있는데 llama-server가 PATH에 없습니다.
    remedy: conda install -c conda-forge llama.cpp 또는 brew install llama.cpp를 실행하고 다시 내보내세요.
  gguf_not_loaded:
    cause: llama-server가 GGUF를 불러오지 못했습니다. 출력은 작업의 running_log.txt에 있습니다. 아무것도 보관하지 않았습니다.
    remedy: llama.cpp를 b9222 이상으로 업데이트하거나, 메모리를 확보하거나, 병합 형식으로 내보내세요.
  gguf_context_too_short:
    cause: llama.cpp는 이 모델을 최대 {length}개 토큰으로 실행하는데 이 실행의 예제는 더 깁니다.
    remedy: 병합 형식으로 내보내세요.
  gguf_trained_on_images:
    cause: 이 실행은 이미지로 학습했지만 GGUF 내보내기에는 언어 모델만 들어갑니다.
    remedy: 비전 인코더가 유지되는 병합 형식이나 어댑터로 내보내세요.
  gguf_text_only:
    cause: 이 GGUF에는 언어 모델만 들어 있습니다. 이 실행이나 이전 실행이 이미지나 오디오로 학습했더라도 이를 받지 않습니다.
    remedy: 이를 유지하려면 병합 형식이나 어댑터로 내보내세요.
  ollama_other_rope:
    cause: Ollama는 Qwen3의 YaRN을 학습 때와 다르게 계산하므로 답변이 나빠질 수 있습니다.
    remedy: 학습 때와 같게 계산하는 llama-server를 사용하세요.
  ollama_own_prompt:
    cause: 이 아키텍처에서는 Ollama가 Modelfile의 템플릿을 무시하고 자체 프롬프트를 만들며, 이는 학습 때와 다릅니다.
    remedy: 템플릿을 그대로 실행하는 llama-server를 사용하세요. Ollama에서는 추론을 학습한 모델이 아니라면 think를 끄고 직접 질문해 확인하세요.
  program_failed:
    cause: "{program} 실행에 실패했습니다."
    remedy: 출력은 작업의 running_log.txt에 있습니다. 내보낸 파일은 남기지 않았습니다.
  llama_tokens_differ:
    cause: llama.cpp가 테스트 대화를 transformers와 다르게 토큰화하므로 답변 품질이 떨어질 수 있습니다.
    remedy: 직접 질문해 파일을 시험해 보거나, 대신 병합 모델을 서빙하세요.
  llama_answer_differs:
    cause: llama.cpp의 답변은 {theirs!r}, transformers의 답변은 {ours!r}입니다.
    remedy: 확률이 비슷한 토큰은 반올림으로 순위가 바뀔 수 있으며, 작은 타입일수록 잦습니다. 답변이 크게 나빠졌다면 f16으로 내보내세요.
  modelfile_differs:
    cause: 채팅 템플릿이 메시지 앞뒤에 고정 문구를 붙이는 것 이상의 처리를 하므로 Modelfile로 재현할 수 없습니다.
    remedy: Ollama의 프롬프트는 단일 질문에는 맞지만, 시스템 프롬프트가 있거나 턴이 이어지면 달라질 수 있습니다. llama-server는 템플릿을 그대로 사용합니다.
  bad_repository:
    cause: "올바른 리포지토리 이름이 아닙니다: {repository}"
    remedy: 영문자, 숫자, 마침표, 하이픈, 밑줄을 사용해 owner/name 형식으로 쓰세요.
  no_token:
    cause: 푸시에 필요한 Hugging Face 토큰이 없습니다.
    remedy: hf auth login을 실행하거나, Tuneboard를 시작하기 전에 HF_TOKEN을 설정하세요. 토큰에는 쓰기 권한이 필요합니다.
  repository_public:
    cause: "{repository} 리포지토리가 이미 공개 상태로 존재하므로 푸시한 내용도 공개됩니다."
    remedy: 다른 이름을 선택하거나 hub_private_repo를 끄세요.
  push_refused:
    cause: "리포지토리를 만들지 못했습니다: {reason}"
    remedy: 네트워크, 소유자 이름, 토큰의 쓰기 권한을 확인하세요.
  push_failed:
    cause: "{path}에 내보내기는 마쳤지만 푸시에 실패했습니다: {reason}"
    remedy: hf upload로 그 폴더를 푸시하거나 다시 내보내세요.
  needs_validation:
    cause: 이 실행에는 검증 데이터가 없어 {key} 옵션은 효과가 없습니다.
    remedy: val_size 또는 eval_dataset을 설정하세요.
  best_lost:
    cause: 최적 체크포인트(스텝 {step})가 손상되었거나 삭제되었습니다.
    remedy: 대신 마지막 스텝을 실행 결과로 사용합니다.
  against_itself:
    cause: "{name}을(를) 자기 자신과 비교할 수는 없습니다."
    remedy: 다른 실행, 이 실행의 체크포인트 또는 모델을 지정하세요.
  against_other_kind:
    cause: "{name}, {other} 두 모델은 출력의 종류가 달라 같은 지표로 채점할 수 없습니다."
    remedy: 보상 모델은 보상 모델과, 그 외의 실행은 답변을 내는 실행이나 모델과 비교하세요. 내보낸 분류기는 그 실행을 지정하세요.
  against_other_template:
    cause: "{name}, {other} 두 실행은 서로 다른 행 템플릿으로 학습해, 둘 다 보지 않은 행을 가려낼 수 없습니다."
    remedy: 같은 새 파일로 각각 평가한 뒤 실행 탭에서 두 실행을 비교하세요.
  against_other_layout:
    cause: "{other} 실행은 다른 열을 합친 프롬프트로 학습했습니다. 여기서는 {name}의 방식으로 질문하므로, 이미 본 행을 가려내지 못할 수 있습니다."
    remedy: 공정한 수치를 얻으려면 같은 새 파일로도 각각 평가하세요.
  against_reads_nothing:
    cause: "{other}에서 읽을 수 있는 행이 하나도 없습니다."
    remedy: 그 모델의 컨텍스트에 들어가는 행으로 비교하세요. 이미지를 받지 않는 모델이면 이미지가 없는 행이어야 합니다.
  nothing_held_out:
    cause: "{name}에는 평가에 쓸 홀드아웃 행이 없습니다."
    remedy: 학습에 쓰지 않은 예제 파일을 eval_dataset으로 지정하세요.
  held_out_changed:
    cause: 이 실행은 홀드아웃 행을 보관하지 않았습니다. 데이터가 바뀌었거나 이제 다르게 읽혀 그 행을 다시 찾을 수 없습니다.
    remedy: 데이터를 복원하거나 다른 예제 파일을 eval_dataset으로 지정하세요.
  nothing_to_evaluate:
    cause: 사용할 수 있는 행이 없습니다.
    remedy: 이유는 경고에서 확인하세요.
  loss_cut:
    cause: "처음 {cutoff}토큰만 손실에 반영된 행: {count}개."
    remedy: 다른 점수는 정답 전체와 비교합니다.
  seen_in_training:
    cause: 프롬프트 {rows}개 중 {count}개가 학습 데이터에도 있었습니다.
    remedy: 튜닝 모델의 점수가 실제보다 좋게 나옵니다. 학습에 쓰지 않은 행으로 평가하세요.
  loss_not_finite:
    cause: 모델의 손실이 유한한 값이 아닙니다(NaN 또는 inf).
    remedy: 가중치가 손상되었거나 float16에서 오버플로가 났습니다. 다른 체크포인트를 사용해 보세요.
  measure_worse:
    cause: "{measure} 지표가 나빠졌습니다({base} → {tuned})."
    remedy: 판정을 믿기 전에 답변을 직접 확인하세요.
  forgetting:
    cause: 범용 텍스트 손실이 {base}에서 {tuned}까지 올랐습니다. 모델이 학습한 과제 외의 능력을 일부 잃었습니다(파국적 망각).
    remedy: 그 능력이 필요하면 데이터에 범용 예제를 섞거나, 학습률 또는 에포크를 줄이세요.
  text_unusable:
    cause: "인덱스 {index}의 텍스트를 분류할 수 없습니다: {reason}."
    remedy: 그 항목을 빼거나 그 자리에 텍스트를 보내세요.
  bad_conversation:
    cause: "이 대화에는 답변할 수 없습니다: {reason}."
    remedy: 메시지마다 역할과 텍스트를 넣고, 사용자 메시지를 하나 이상 포함하세요.
  conversation_too_long:
    cause: 대화가 {tokens}토큰인데 모델의 컨텍스트 길이는 {limit}토큰입니다.
    remedy: 새 대화를 시작하거나 대화를 줄이세요.
  chat_idle:
    cause: "{minutes}분 동안 메시지가 없어 메모리 확보를 위해 모델을 언로드했습니다."
    remedy: 다음 메시지를 보내면 다시 로드합니다.
  chat_busy:
    cause: "{name} 모델이 다른 탭에서 답변 중입니다."
    remedy: 답변이 끝나면 다시 시도하세요. 메시지는 자동으로 차례를 기다립니다.
  chat_unloaded:
    cause: 모델이 로드되어 있지 않습니다.
    remedy: 메시지를 다시 보내세요.
  serve_needs_key:
    cause: "{host}에서 서빙하면 이 머신에 접근할 수 있는 누구나 모델을 쓸 수 있습니다."
    remedy: TUNEBOARD_API_KEY를 설정하거나 127.0.0.1에서 서빙하세요.
  system_has_control_token:
    cause: 실행의 시스템 프롬프트에 제어 토큰과 같은 문자열이 있습니다. 학습에서는 일반 텍스트로 처리했지만 다른 프로그램은 토큰으로 읽습니다.
    remedy: 똑같이 일반 텍스트로 처리하는 tuneboard serve를 사용하거나, 그 문자열 없이 다시 학습하세요.
  trained_without_chat:
    cause: 이 실행은 채팅 템플릿과 다른 자체 형식의 행으로 학습했습니다.
    remedy: 채팅에서는 답변이 좋지 않을 수 있습니다. 그 행과 같은 형식의 일반 텍스트를 입력하거나 chat_template을 그에 맞게 설정하세요.
  pissa_conflict:
    cause: PiSSA는 베이스의 가중치를 바꾸므로 {key} 옵션과 함께 쓸 수 없습니다.
    remedy: 둘 중 하나를 끄세요.
  low_rank_optimizer:
    cause: "{optim} 옵티마이저는 모델 자체 가중치의 학습 메모리를 줄이는데, 어댑터는 그 가중치를 학습하지 않습니다."
    remedy: finetuning_type을 full 또는 freeze로 설정하거나 다른 옵티마이저를 선택하세요.
  no_linear_layers:
    cause: "{optim} 옵티마이저는 선형 레이어에 적용되는데, 학습 대상 중에 선형 레이어가 없습니다."
    remedy: 다른 옵티마이저를 선택하세요.
  prompt_adds_no_tokens:
    cause: 프롬프트 튜닝으로는 추가 토큰의 임베딩을 학습할 수 없습니다.
    remedy: add_special_tokens를 삭제하거나 LoRA를 사용하세요.
  nothing_unfrozen:
    cause: 학습할 레이어도 additional_target도 없어 아무것도 학습되지 않습니다.
    remedy: freeze_trainable_layers를 1 이상으로 설정하세요.
  too_many_layers:
    cause: 레이어 {count}개를 학습하도록 했지만 모델의 레이어는 {layers}개입니다.
    remedy: freeze_trainable_layers를 낮추거나 전체 학습을 하세요.
  tuner_refuses:
    cause: "이 학습 방식은 이 모델에 쓸 수 없습니다: {reason}"
    remedy: 학습 방식이나 그 설정을 변경하세요.
  end_token_stays:
    cause: 모델이 EOS 토큰({token})을 학습한 적이 없고 프롬프트 튜닝으로는 가르칠 수 없어 답변이 멈추지 않을 수 있습니다.
    remedy: LoRA를 사용하거나 채팅 모델에서 시작하세요.
  prompt_cannot_merge:
    cause: 소프트 프롬프트는 모델의 가중치에 병합할 수 없습니다.
    remedy: 어댑터로 내보내세요.
  vllm_takes_lora:
    cause: vLLM 형식에는 일반 LoRA 행렬만 담을 수 있는데, 이 어댑터에는 다른 요소도 있습니다.
    remedy: 병합 모델이나 PEFT용 어댑터로 내보내세요.
  model_quantized:
    cause: "{model} 모델은 {method} 방식으로 양자화되어 있어 여기서는 어댑터를 학습할 수 없습니다."
    remedy: 원본 모델을 선택하고, 메모리를 아끼려면 quantization_bit를 설정하세요.
  model_is_adapter:
    cause: "{path}의 어댑터에 베이스 모델이 기록되어 있지 않습니다."
    remedy: 베이스를 모델로, 이 폴더를 adapter_name_or_path로 지정하세요.
  ppo_gone:
    cause: Tuneboard가 학습에 사용하는 TRL은 더 이상 PPO를 지원하지 않습니다.
    remedy: grpo 또는 rloo 단계를 사용하세요. 둘 다 reward_model을 쓸 수 있고 가치 모델은 필요 없습니다.
  kto_needs_batch:
    cause: KTO는 같은 스텝의 다른 답변으로 KL 항을 추정하는데, 스텝에 답변이 하나뿐입니다.
    remedy: 배치 크기를 2 이상으로 늘리세요. 8을 권장합니다.
  prompt_not_online:
    cause: "{stage} 단계에서는 소프트 프롬프트와 질문 사이에 패딩이 들어가므로 프롬프트 튜닝을 쓸 수 없습니다."
    remedy: LoRA를 사용하세요.
  reward_needs_consent:
    cause: 보상 파일({path})은 사용자 권한으로 실행되는 Python 코드입니다.
    remedy: 신뢰할 수 있으면 trust_remote_code를 켜세요.
  file_missing:
    cause: "{path} 파일이 없습니다."
    remedy: 경로를 확인하세요.
  unknown_reward:
    cause: reward_weights에 지정한 {name} 항목은 이 실행의 보상이 아닙니다.
    remedy: "사용 가능한 값: {known}."
  no_reward_function:
    cause: 이름에 reward가 들어가고 completions를 받는 함수가 보상 파일에 없습니다.
    remedy: "함수를 정의하세요. 예: def reward(completions, references): return [...]"
  bad_rewards:
    cause: "{name} 함수가 답변마다 하나씩, 유한한 숫자 {count}개를 반환하지 않았습니다."
    remedy: completions의 각 항목에 대한 숫자 또는 None을 리스트로 반환하세요.
  reward_fails:
    cause: "{name}의 {line}번째 줄에서 오류가 발생했습니다: {reason}"
    remedy: 보상 파일을 고치세요. 아직 체크포인트가 없으면 재개할 때 고친 파일을 사용합니다. 있으면 실행을 복제하세요.
  not_a_reward_model:
    cause: "{name} 항목은 rm 단계의 실행이 아닙니다."
    remedy: 선호도 쌍으로 보상 모델을 학습한 뒤 그 이름이나 폴더를 지정하세요.
  no_signal:
    cause: 프롬프트의 {share}에서 모든 답변의 보상이 같았습니다. 이런 프롬프트에서는 어드밴티지가 0이어서 아무것도 학습되지 않습니다.
    remedy: 모델이 가끔은 받을 수 있는 보상을 쓰거나, 프롬프트당 답변 수를 늘리거나, 지도 파인튜닝(SFT)을 먼저 하세요.
  one_label:
    cause: 모든 학습 행의 레이블이 {label}뿐이어서 구분할 것이 없습니다.
    remedy: 다른 레이블의 행을 추가하거나, 레이블이 있는 열을 답변 열로 선택하세요.
  not_labels:
    cause: "답변이 레이블이 아닙니다. {rows}개 행에 서로 다른 답변이 {distinct}개 있고, 대부분 한 번만 나옵니다. 예: {examples}."
    remedy: 레이블이 있는 열을 답변 열로 선택하고, 레이블마다 여러 행을 넣으세요. 한 셀에 레이블이 여러 개면 label_separator를 설정하세요. 이런 답변을 생성하도록 학습하려면 sft 단계를 쓰세요.
  labels_not_trained:
    cause: "일부 검증 행에 학습 행에는 없는 레이블이 있습니다: {labels}(총 {count}개: {where}). 이 행은 오답으로 처리됩니다."
    remedy: 이 레이블의 학습 행을 추가하거나 표기를 바로잡으세요.
  labels_rare:
    cause: "학습 행이 {least}개 미만인 레이블이 있습니다: {labels}(총 {count}개)."
    remedy: 해당 레이블의 행을 추가하거나, 오타라면 바로잡으세요.
  labels_merged:
    cause: "대소문자나 공백만 다른 레이블은 같은 레이블로 취급합니다: {labels}."
    remedy: 서로 다른 레이블이라면 이름을 바꾸세요. 같은 레이블이라면 데이터 탭의 점검에서 표기를 통일할 수 있습니다.
  blank_labels:
    cause: "답변이 빈 행은 어떤 레이블에도 해당하지 않는 것으로 학습합니다(총 {count}개: {where})."
    remedy: 아직 레이블을 달지 않은 행이라면 데이터 탭의 점검이나 tuneboard check --cure blank_labels로 제외하세요.
  texts_cut:
    cause: "{cutoff}토큰보다 긴 텍스트는 잘라서 앞부분만 읽습니다(총 {count}개: {where})."
    remedy: "{needed}토큰을 모두 읽으려면 cutoff_len을 늘리거나 ModernBERT처럼 컨텍스트가 더 긴 모델을 선택하세요."
  classifier_takes_no_prompt:
    cause: 분류기는 소프트 프롬프트로 학습할 수 없습니다.
    remedy: lora, full 또는 freeze 방식을 쓰세요.
  classifier_not_finite:
    cause: 분류기의 점수가 숫자가 아닙니다. 가중치가 발산했거나 float16에서 오버플로했습니다.
    remedy: 이전 체크포인트를 쓰거나, 학습률을 낮추거나 dtype을 float32로 설정해 다시 학습하세요.
  classifier_cannot_stream:
    cause: 분류기는 시작 전에 모든 레이블을 알아야 하므로 스트리밍으로 학습할 수 없습니다.
    remedy: streaming을 끄세요. 큰 데이터셋의 일부만 학습하려면 max_samples를 설정하세요.
  one_verdict:
    cause: 모든 답변의 레이블이 같습니다. KTO에는 좋은 답변과 나쁜 답변이 모두 필요합니다.
    remedy: 다른 쪽 답변을 추가하세요. 좋은 답변만 있다면 sft 단계를 사용하세요.
  data_not_for_stage:
    cause: "{file}의 내용은 {held}인데, {stage} 단계에 필요한 것은 {needed}입니다."
    remedy: 다른 단계나 파일을 선택하거나, columns에 각 열의 역할을 지정하세요.
  characters_lost:
    cause: 이 모델의 토크나이저는 예제 {count}개에서 프롬프트의 이모지나 답변의 줄 바꿈 같은 일부 문자를 잃습니다({where}).
    remedy: 모델은 그 문자를 읽지도 쓰지도 못합니다. 필요한 문자라면 다른 모델을 선택하세요.
  processor_differs:
    cause: 이 모델의 프로세서는 이미지 토큰을 플레이스홀더 위치에 넣지 않아 레이블을 붙일 수 없습니다.
    remedy: 다른 비전 모델을 선택하세요.
  no_tiles:
    cause: "{model}의 프로세서에는 do_image_splitting이 없습니다."
    remedy: auto로 두고, 토큰을 줄이려면 image_max_pixels를 낮추세요.
  hqq_on_one_device:
    cause: HQQ로 양자화한 모델은 여러 장치에 나눌 수 없습니다.
    remedy: device_map을 빼거나 quantization_method를 bnb로 설정하세요.
  only_eight_bits:
    cause: "{method} 방식은 8비트에서만 학습할 수 있습니다."
    remedy: quantization_bit를 8로 설정하거나 quantization_method를 bnb로 설정하세요.
  needs_cuda:
    cause: "{key} {value} 설정에는 NVIDIA GPU가 필요한데 이 실행에는 없습니다."
    remedy: 이 옵션을 빼거나 다른 머신을 사용하세요.
  no_rope:
    cause: "{kind} 모델에는 확장할 회전 위치 임베딩(RoPE)이 없습니다."
    remedy: rope_scaling을 빼세요.
  rope_scaled:
    cause: 이 모델은 이미 {kind} RoPE 스케일링으로 {limit}토큰까지 확장되어 있습니다.
    remedy: rope_scaling을 빼고 cutoff_len을 그 길이 이내로 두세요.
  bad_memory_limit:
    cause: "{device} 장치의 max_memory에는 {size} 값을 쓸 수 없습니다."
    remedy: "{{0: 20GiB}}처럼 GPU 번호 또는 cpu와, 단위가 있는 크기를 쓰세요."
  does_not_fit:
    cause: 모델의 가중치가 장치에 다 들어가지 않으며, 오프로드된 부분은 학습할 수 없습니다.
    remedy: max_memory를 늘리거나, 베이스를 양자화하거나, 더 작은 모델을 선택하세요.
  modelscope_refuses:
    cause: "ModelScope에서 {model} 모델을 받지 못했습니다: {reason}"
    remedy: ModelScope에서 ID와 리비전을 확인하세요. 비공개 모델에는 MODELSCOPE_API_TOKEN이 필요합니다.
  vision_takes_no_prompt:
    cause: "{model}의 이미지 앞에는 소프트 프롬프트를 넣을 수 없습니다."
    remedy: LoRA를 사용하세요.
  quantized_needs_adapter:
    cause: "{model} 모델은 {method} 방식으로 양자화되어 있어 가중치를 직접 학습할 수 없습니다."
    remedy: LoRA를 사용하거나 원본 모델을 선택하세요.
  already_quantized:
    cause: "{model} 모델은 {method} 방식으로 양자화되어 있는데, {key} 옵션에는 양자화하지 않은 가중치가 필요합니다."
    remedy: "{key} 옵션을 빼거나 원본 모델을 선택하세요."
  quantized_cannot_merge:
    cause: 베이스가 {method} 방식으로 양자화된 모델이어서 병합하면 어댑터가 반올림으로 사라집니다.
    remedy: 어댑터로 내보내세요.
  scorer_cannot_talk:
    cause: "{run} 실행은 보상 모델이어서 답변을 채점할 뿐 생성하지 않습니다."
    remedy: 평가하거나, grpo 또는 rloo 실행의 reward_model로 지정하세요.
  input_gone:
    cause: "{run} 실행에 필요한 {path} 경로({key})가 없습니다."
    remedy: "실행 페이지나 다음 명령으로 현재 위치를 지정하세요: tuneboard relocate {quoted} NEW_PATH"
  relocation_missing:
    cause: "{path}에 아무것도 없습니다."
    remedy: 파일이나 폴더가 지금 있는 경로를 지정하세요.
  nothing_to_relocate:
    cause: 이 워크스페이스의 멈춘 실행이나 스윕 중 {path} 또는 그 하위 경로를 쓰는 것이 없습니다.
    remedy: 실행의 메시지에 나온 그대로 경로를 지정하세요. 다른 곳의 실행은 먼저 tuneboard open으로 목록에 추가하세요.
  adapted_to_machine:
    cause: "이 머신에는 실행을 시작할 때의 장치가 없어 다음 설정으로 계속합니다: {changes}."
    remedy: 각 스텝의 예제는 이전과 같습니다. 손실은 끝자리가 다를 수 있습니다.
  state_is_sharded:
    cause: "{run}의 체크포인트는 {kind} 방식으로 GPU {count}개에 맞춰 저장되었는데, 이 머신에는 GPU가 부족합니다."
    remedy: 조건에 맞는 머신에서 재개하세요. 여기서는 체크포인트를 평가하거나 내보내거나, 그 체크포인트로 새 실행을 시작하세요.
  state_not_packed:
    cause: "{run}의 팩에는 가중치만 있고 옵티마이저 상태가 없어 재개할 수 없습니다."
    remedy: 체크포인트를 평가하거나 내보내거나, 그 체크포인트로 새 실행을 시작하세요. 재개하려면 실행 폴더 전체를 복사하세요.
  code_withheld:
    cause: "{run} 실행은 코드 실행을 요청하는 팩에 들어 있었으며, 그 코드 없이 열렸습니다: {keys}."
    remedy: 재개하거나 그 코드를 쓰려면, 만든 사람을 신뢰하는 경우에 한해 --trust-remote-code로 팩을 다시 여세요.
  foreign_not_packed:
    cause: "{run} 실행은 LLaMA-Factory 폴더({path})를 가리킬 뿐입니다."
    remedy: 그 폴더를 복사해 다른 머신에서 여세요.
  not_in_pack:
    cause: "{path} 항목은 팩에 없습니다. 사라졌거나, 페이지에서 접근할 수 없거나, 공개 자료이거나, pickle이거나, 요청에 따라 제외했기 때문입니다."
    remedy: 다른 머신으로 직접 옮긴 뒤 그곳에서 tuneboard relocate로 위치를 지정하세요.
  pack_exists:
    cause: "{path} 경로가 이미 있습니다."
    remedy: 새 파일을 지정하세요.
  pack_no_space:
    cause: 팩의 크기는 {size}인데 {path} 디스크의 여유 공간은 {free}입니다.
    remedy: 공간을 확보하거나 다른 디스크를 사용하세요.
  not_a_pack:
    cause: "{file} 파일은 팩이 아닙니다."
    remedy: tuneboard pack이나 실행 페이지에서 팩을 만드세요. 데이터를 압축한 zip은 데이터셋이므로 학습 탭에서 사용하세요.
  pack_unzipped:
    cause: "{path} 폴더는 압축을 푼 팩입니다."
    remedy: zip 파일 자체를 열거나 이 폴더를 다시 압축하세요.
  pack_damaged:
    cause: "{file} 팩이 손상되었거나 불완전합니다({reason})."
    remedy: 다시 복사하거나 다운로드하세요. 추가된 것은 없습니다.
  pack_lacks_file:
    cause: "{file} 팩에 {entry} 파일이 없거나 크기가 목록과 다릅니다."
    remedy: 실행의 팩을 다시 만드세요. 추가된 것은 없습니다.
  pack_newer:
    cause: "{file} 팩은 Tuneboard {version}의 더 새로운 형식입니다."
    remedy: 이 머신의 Tuneboard를 업그레이드하세요. 추가된 것은 없습니다.
  pack_config:
    cause: "Tuneboard {version}에서 만든 {file} 팩에 여기서 쓸 수 없는 설정이 있습니다: {reason}"
    remedy: 그 버전이나 이후 버전으로 여세요. 추가된 것은 없습니다.
  pack_unsafe:
    cause: "{file} 팩에 링크, pickle, 바깥 경로처럼 팩에 허용되지 않는 항목이 있습니다: {entry}"
    remedy: tuneboard pack으로 만든 팩을 요청하세요. 추가된 것은 없습니다.
  pack_too_large:
    cause: "{file} 팩을 풀면 파일 {count}개, 총 {size}입니다. 파일이 너무 많거나 팩 자체보다 지나치게 큽니다."
    remedy: tuneboard pack으로 만든 팩을 요청하세요. 추가된 것은 없습니다.
  pack_renamed:
    cause: 이 워크스페이스에 {name} 이름이 이미 있어, 새로 연 실행의 이름은 {new}입니다.
    remedy: 이름을 바꾸거나 필요 없는 쪽을 삭제하세요.
  parent_ended:
    cause: "이 실행의 기반인 {run} 실행이 결과 없이 끝났습니다. 상태: {state}."
    remedy: "{run} 실행을 재개한 뒤 이 실행을 재개하세요. 이 실행은 다시 대기합니다."
  parent_deleted:
    cause: 이 실행의 기반인 {run} 실행이 완료되기 전에 삭제되었거나 교체되었습니다.
    remedy: 이 실행을 복제하고 다른 모델을 선택하세요.
  delete_needs_yes:
    cause: "{name} 삭제 여부를 물어볼 터미널이 없습니다."
    remedy: --yes를 추가하세요.
  run_not_finished:
    cause: "{run} 실행은 완료되지 않아 결과가 없습니다."
    remedy: 재개하거나 {path}/checkpoint-10처럼 체크포인트를 지정하세요.
  cannot_go_on_from:
    cause: "{run} 실행은 보상 모델 또는 소프트 프롬프트여서 새 실행의 시작점으로 쓸 수 없습니다."
    remedy: 다른 단계의 LoRA, full, freeze 실행에서 시작하세요.
  not_an_adapter:
    cause: "{name} 항목은 LoRA 실행도, adapter_config.json이 있는 폴더도 아닙니다."
    remedy: 전체 모델이나 full 실행은 모델 항목에 지정하세요.
  other_base:
    cause: "{run} 실행은 다른 모델({base})로 학습했습니다."
    remedy: 그 실행을 모델로 지정하고 adapter_name_or_path는 빼세요.
  adapter_unfit:
    cause: "어댑터가 {model} 모델에 맞지 않습니다: {reason}"
    remedy: 어댑터를 학습할 때 쓴 모델을 지정하세요.
  run_is_anothers:
    cause: "{run} 실행은 {workspace} 워크스페이스에 속하며, 아직 그 목록에 있습니다."
    remedy: 그 워크스페이스에서 삭제하세요.
  run_needed:
    cause: "{other} 실행에 {run}의 파일이 필요합니다."
    remedy: "{other} 실행을 먼저 삭제하세요."
  adapter_needs_rope:
    cause: 이 어댑터는 {kind} RoPE 스케일링으로 {cutoff}토큰까지 확장해 학습했지만, 어댑터 파일에는 이를 기록할 수 없습니다.
    remedy: 베이스를 같은 스케일링으로 로드하거나 병합 모델로 내보내세요.
  not_a_vision_model:
    cause: 모델이 이미지를 받지 않아 {key} 옵션은 효과가 없습니다.
    remedy: 이 옵션을 빼세요.
  teacher_missing:
    cause: 증류에는 교사 모델이 필요합니다.
    remedy: teacher_model에 같은 계열의 더 큰 모델이나 실행을 지정하세요.
  teacher_is_student:
    cause: "{teacher} 모델이 교사 모델이자 학습할 모델이어서 배울 것이 없습니다."
    remedy: teacher_model에 같은 계열의 더 큰 모델이나 실행을 지정하세요.
  teacher_is_remote:
    cause: 학습에는 teacher_url을 쓸 수 없습니다. 증류에는 모든 토큰에 대한 교사 모델의 확률이 필요한데, 엔드포인트는 이를 제공하지 않습니다.
    remedy: tuneboard synthesize의 answer 레시피나 데이터 탭의 생성에서 그 교사 모델이 프롬프트에 답하게 한 뒤, 그 답변을 sft로 학습하세요.
  teacher_vocabulary:
    cause: "{teacher} 모델과 학습할 모델의 토크나이저가 달라 확률을 비교할 수 없습니다. 서로 다른 토큰: {count}개(예: {token})."
    remedy: 같은 계열의 교사 모델을 선택하세요. 또는 tuneboard synthesize의 answer 레시피로 이 교사 모델이 프롬프트에 답하게 한 뒤, 그 답변을 sft로 학습하세요.
  teacher_unfit:
    cause: "{teacher} 모델은 인코더-디코더 모델이거나 소프트 프롬프트여서 증류의 교사 모델로 쓸 수 없습니다."
    remedy: tuneboard synthesize의 answer 레시피로 프롬프트에 답하게 한 뒤, 그 답변을 sft로 학습하세요.
  teacher_changed:
    cause: "{teacher} 모델이 이 실행을 학습할 때 쓴 교사 모델과 달라졌습니다."
    remedy: 원래 교사 모델을 되돌려 놓거나 이 실행을 복제하세요.
  answer_fills_teacher:
    cause: 답변 길이가 max_completion_length이면 교사 모델({teacher})의 {limit}토큰 안에 프롬프트가 들어갈 자리가 없습니다.
    remedy: max_completion_length를 낮추세요.
  reward_model_changed:
    cause: "{run} 실행은 더 이상 이 실행의 학습에 쓴 보상 모델이 아닙니다."
    remedy: 그 실행을 복원하거나 이 실행을 복제하세요.
  quantized_cannot_go_on:
    cause: "{run}의 베이스가 {method} 방식으로 양자화된 모델이어서 어댑터를 병합해 시작점으로 쓸 수 없습니다."
    remedy: 두 실행 모두 원본 모델에 quantization_bit를 설정해 학습하세요.
  tokenizer_unrelated:
    cause: 이 토크나이저는 {model}의 기존 토큰에 다른 ID를 부여합니다.
    remedy: 모델의 토크나이저에 토큰만 추가한 것을 지정하거나 이 옵션을 빼세요.
  answer_fills_context:
    cause: 답변이 max_completion_length만큼 길면 이 모델의 {limit}토큰 안에 프롬프트가 들어갈 자리가 없습니다.
    remedy: max_completion_length를 낮추세요.
  quantized_needs_lora:
    cause: 양자화된 가중치는 직접 학습할 수 없습니다.
    remedy: LoRA를 사용하거나 quantization_bit를 빼세요.
  dora_not_in_8_bits:
    cause: DoRA는 bitsandbytes의 8비트 가중치에서 동작하지 않습니다.
    remedy: 4비트를 사용하거나 DoRA를 끄세요.
  target_is_quantized:
    cause: "{target} 모듈은 양자화되어 있어 통째로 학습할 수 없습니다."
    remedy: 임베딩, 정규화 레이어, 출력 레이어만 지정하거나 quantization_bit를 빼세요.
  projector_takes_no_lora:
    cause: 이 모델의 프로젝터에는 어댑터를 붙일 선형 레이어가 없습니다.
    remedy: 여기서는 동결하고 additional_target에 지정하면 통째로 학습됩니다.
  no_experts:
    cause: 모델에 전문가가 없으므로 lora_experts는 효과가 없습니다.
    remedy: 이 설정을 빼세요.
  experts_take_plain_lora:
    cause: 이 MoE 모델의 전문가(expert) 레이어에는 {key} 옵션이 없는 일반 LoRA만 쓸 수 있습니다.
    remedy: '{key} 설정을 빼거나 lora_experts를 끄세요.'
  rewards_need_answers:
    cause: "{file}에 보상 계산에서 비교할 정답이 없습니다."
    remedy: 답변 열을 추가하거나, 패턴이나 보상 모델처럼 정답이 필요 없는 보상을 선택하세요.
  extra_has_path:
    cause: "{key} 값이 경로일 수 있는데, 페이지에서는 이를 검사할 수 없습니다."
    remedy: 이 값을 빼거나 터미널에서 실행을 시작하세요.
  endpoint_url_bad:
    cause: 엔드포인트 URL이 일반적인 http 또는 https 주소가 아닙니다.
    remedy: https://api.openai.com/v1 또는 http://localhost:8000/v1 같은 베이스 URL을 지정하세요.
  endpoint_url_secret:
    cause: 엔드포인트 URL에 로그인 정보나 쿼리가 있어 작업과 함께 저장될 수 있습니다.
    remedy: URL만 지정하세요. 엔드포인트에 키가 필요하면 다음 오류에서 키를 넣을 환경 변수를 알려 줍니다.
  endpoint_not_named:
    cause: 대시보드를 시작할 때 {url} 엔드포인트를 지정하지 않았습니다.
    remedy: "`tuneboard ui --endpoint {url}` 명령으로 다시 시작하거나 터미널을 사용하세요."
  endpoint_key_malformed:
    cause: "{variable}에 공백이나 키에 쓰이지 않는 문자가 있습니다."
    remedy: "\"Bearer\" 없이 키만 지정하세요."
  endpoint_key_missing:
    cause: "{url}에서 키를 요구하지만 설정된 키가 없습니다({reason})."
    remedy: 명령이나 대시보드의 환경에 {variable} 변수를 설정하고 다시 시도하세요.
  endpoint_key_withheld:
    cause: "{url}에서 키를 요구합니다({reason}). OPENAI_API_KEY는 다른 서비스의 키일 수 있어 보내지 않았습니다."
    remedy: 그 주소를 신뢰한다면 명령이나 대시보드의 환경에서 {variable} 변수에 해당 키를 설정하세요.
  endpoint_key_wrong:
    cause: "{url}에서 {variable}의 키를 거부했습니다({reason})."
    remedy: 명령이나 대시보드의 환경에서 키를 고치고 다시 시도하세요.
  endpoint_forbidden:
    cause: "{url}에서 이 키로는 {name} 모델을 사용할 수 없습니다({reason})."
    remedy: 제공업체에서 키의 권한을 확인하거나 다른 모델을 선택하세요.
  endpoint_model_unknown:
    cause: "{url}에 이름이 {name}인 모델이 없습니다({reason})."
    remedy: "{url}/models에 나오는 이름을 사용하세요."
  endpoint_not_found:
    cause: "{url}에 /chat/completions가 없습니다({reason})."
    remedy: 베이스 URL을 확인하세요. 대부분 /v1로 끝납니다.
  endpoint_redirects:
    cause: "{url} 주소가 다른 곳으로 리디렉션됩니다(HTTP {status}). 리디렉션된 주소로는 데이터도 키도 보내지 않습니다."
    remedy: 최종 주소를 지정하세요. http 대신 https인 경우가 많습니다.
  endpoint_quota:
    cause: "{url}의 할당량이나 크레딧을 모두 썼습니다({reason})."
    remedy: 제공업체에서 크레딧을 충전한 뒤 재개하세요.
  endpoint_long_wait:
    cause: "{url}에서 {minutes}분 대기를 요청했습니다({reason})."
    remedy: 그 시간이 지난 뒤 재개하세요.
  endpoint_rate_limited:
    cause: "{url}에서 몇 분째 모든 요청을 거절하고 있습니다({reason})."
    remedy: 제공업체에서 요청 한도를 확인한 뒤 재개하세요.
  endpoint_unreachable:
    cause: "{url}에 연결할 수 없습니다({reason})."
    remedy: 주소와 서버 실행 여부를 확인하고 다시 시도하세요.
  endpoint_failing:
    cause: "{url}에 보낸 요청이 계속 실패합니다({reason})."
    remedy: 서버를 확인하고 다시 시도하세요. 느린 것뿐이라면 request_timeout을 높이거나 max_concurrency를 낮추세요.
  token_cap_reached:
    cause: 한도인 {cap}토큰에 도달했습니다. {used}토큰을 썼고, 다음 요청에 최대 {needed}토큰이 들 수 있습니다.
    remedy: 계속하려면 {key} 값을 높이세요.
  judge_not_chosen:
    cause: 심사 모델을 선택하지 않았습니다.
    remedy: 모델을 지정하거나 "심사 모델 사용"을 해제하세요.
  judge_needs_two:
    cause: 심사 모델은 두 모델의 답변을 비교하는데, {name}에는 답변할 베이스 모델이 없습니다.
    remedy: against에 다른 실행이나 모델을 지정하거나 judge_model을 비워 두세요.
  judge_needs_answers:
    cause: 심사 모델은 답변을 비교하는데, 이 평가는 일반 텍스트나 보상 모델에 대한 것이어서 답변이 없습니다.
    remedy: judge_model을 비워 두세요. 텍스트를 생성하는 모델이라면 프롬프트 파일을 쓰면 됩니다.
  judge_does_not_decide:
    cause: 레이블처럼 답변을 정확히 채점할 수 있으면 심사 모델로 판정하지 않습니다. 심사 결과는 판정 옆에 참고로만 표시됩니다.
    remedy: 토큰을 쓰지 않으려면 심사 모델 없이 평가하세요.
  rubric_without_judge:
    cause: 심사 모델이 없어 루브릭이 적용되지 않습니다.
    remedy: judge_model을 설정하세요.
  judge_failed:
    cause: 심사 모델에 오류가 발생했습니다. {cause}
    remedy: 다른 결과는 온전합니다. 심사 모델이 정상 작동하면 다시 평가하세요. 답변은 재사용됩니다.
  chat_model_missing:
    cause: "{key} 옵션이 설정되지 않았습니다."
    remedy: 모델이나 실행을 지정하세요. 엔드포인트 URL을 쓴다면 그곳에서 답변할 모델의 이름을 지정하세요.
  chat_model_unknown:
    cause: 이름이 {name}인 실행이나 폴더가 없습니다.
    remedy: 엔드포인트의 모델이라면 {role}_url도 설정하세요. Hub의 모델은 owner/name 형식으로 지정합니다.
  chat_model_mute:
    cause: "{name} 모델은 점수나 레이블만 출력하고 텍스트는 생성하지 않습니다."
    remedy: 채팅 모델을 선택하세요.
  address_from_page:
    cause: 페이지에서는 트래커 주소를 지정할 수 없습니다.
    remedy: 대시보드를 시작하기 전에 MLFLOW_TRACKING_URI를 설정하거나 터미널을 사용하세요.
  option_forbidden:
    cause: "{key} 옵션은 다른 프로그램을 실행할 수 있어 이 대시보드에서 허용되지 않습니다."
    remedy: 이 옵션을 빼거나, 터미널을 사용하거나, --allow-remote-code로 대시보드를 시작하세요.
  bad_rule:
    cause: "{rule} 규칙은 올바른 식이 아닙니다: {reason}"
    remedy: eval_loss < 0.5 같은 비교식을 쓰세요.
  unknown_measure:
    cause: "{rule} 규칙의 {name} 항목은 지표가 아닙니다."
    remedy: "사용 가능한 값: {known}."
  unknown_operation:
    cause: 컨트롤러의 {operation} 동작은 실행에서 지원하지 않습니다.
    remedy: "사용 가능한 값: {known}."
  bad_controller_file:
    cause: "{path} 파일은 컨트롤러 파일이 아닙니다: {reason}"
    remedy: controller_metrics와 controllers가 필요하며, 컨트롤러마다 name, triggers, rule, operations가 있어야 합니다.
  rule_faulty:
    cause: "스텝 {step}에서 {rule} 규칙을 계산하지 못해 건너뛰었습니다: {reason}"
    remedy: 모든 스텝에서 그렇다면 이 규칙은 발동하지 않습니다.
  rule_never_ran:
    cause: 이 실행에 {names} 값이 없어 {rule} 규칙을 한 번도 검사하지 않았습니다.
    remedy: 검증 지표를 쓰는 규칙에는 검증 데이터가 필요합니다.
  loss_is_no_target:
    cause: 보상으로 학습하는 실행에는 목표로 삼을 손실이 없습니다.
    remedy: "대신 {{eval_reward > 0.9: stop}} 같은 규칙을 쓰세요."
  two_strategies:
    cause: "멀티 GPU 전략이 둘 이상 지정되었습니다: {kinds}."
    remedy: 옵션과 accelerate 설정을 통틀어 하나만 선택하세요.
  deepspeed_overrules:
    cause: DeepSpeed 파일의 {key} 값({value})이 실행의 옵션을 덮어쓰게 됩니다.
    remedy: 그 파일에서 auto로 설정하세요.
  launch_flag_reserved:
    cause: accelerate의 {key} 설정은 Tuneboard가 실행하는 대상이나 스텝 처리 방식을 바꿉니다.
    remedy: 이 설정을 빼세요.
  slurm_flag_reserved:
    cause: sbatch의 {key} 항목은 Tuneboard가 직접 설정하는 플래그이거나, 긴 플래그 이름이 아닙니다.
    remedy: 이 플래그를 빼세요.
  uneven_processes:
    cause: 프로세스 {processes}개는 {key} 값({count})으로 나누어떨어지지 않습니다.
    remedy: num_processes를 그 값의 배수로 설정하세요.
  gpus_unmatched:
    cause: 머신당 프로세스는 {processes}개인데 gpu_ids에 지정한 GPU는 {ids}개입니다.
    remedy: 프로세스마다 하나씩 지정하거나 num_processes를 auto로 두세요.
  no_such_machine:
    cause: 머신 {machines}대 중에 {rank}번 머신은 없습니다.
    remedy: 랭크는 0부터 셉니다. num_machines를 확인하세요.
  machines_need_meeting:
    cause: 여러 머신을 쓰려면 main_process_ip와, 모든 머신이 접근할 수 있는 output_dir이 필요합니다.
    remedy: 두 값을 모든 머신에 똑같이 설정하세요.
  spread_needs_one_process:
    cause: device_map은 프로세스 하나를 여러 GPU에 분산하는데, 이 실행은 프로세스가 여러 개입니다.
    remedy: device_map을 빼고 fsdp나 deepspeed를 사용하거나, num_processes를 1로 설정하세요.
  unknown_preset:
    cause: "{name} 항목은 프리셋도 .json 파일도 아닙니다."
    remedy: "사용 가능한 프리셋: {known}."
  strategy_needs_gpus:
    cause: "{kind}에는 GPU 프로세스가 둘 이상 필요합니다. 그렇지 않으면 accelerate가 알리지 않고 다른 방식으로 학습합니다."
    remedy: 이 옵션을 빼세요. DDP와 DeepSpeed는 CPU에서도 동작합니다.
  strategy_needs_package:
    cause: "{kind}에 필요한 {package} 패키지가 설치되어 있지 않습니다."
    remedy: accelerate 문서에 따라 설치하세요.
  strategy_changed:
    cause: 요청한 구성은 {wanted}(프로세스 {processes}개)인데, accelerate가 만든 구성은 {got}(프로세스 {count}개)입니다.
    remedy: accelerate 설정과 장치가 있는지 확인하세요.
  sharing_needs:
    cause: "{key} 값이 1보다 크면 {other} 옵션이 필요합니다."
    remedy: "{other} 옵션을 설정하거나 {key} 값을 1로 두세요."
  sharing_needs_full_attention:
    cause: 컨텍스트 병렬화에는 모든 레이어에 전체 어텐션이 필요한데, 이 모델에는 슬라이딩 윈도나 순환 레이어가 있습니다.
    remedy: cp_size를 빼거나 다른 모델을 사용하세요.
  sharing_needs_plain:
    cause: 1보다 큰 {key} 값은 비전이나 소프트 프롬프트가 없고 sdpa 어텐션을 쓰는 디코더에서만 동작합니다.
    remedy: "{key} 값을 1로 두세요."
  cannot_be_sharded:
    cause: "{key} {value} 설정에는 온전한 가중치가 필요한데, FSDP와 ZeRO-3는 가중치를 샤딩합니다."
    remedy: DDP나 DeepSpeed 프리셋 zero2를 사용하세요.
  optimizer_needs_matrices:
    cause: "{optim}에는 온전한 행렬이 필요한데, {kind}에서는 행렬이 평탄화되거나 샤딩됩니다."
    remedy: AdamW 또는 DDP를 사용하세요.
  settings_unreadable:
    cause: "{path} 파일을 설정 매핑으로 읽을 수 없습니다: {reason}"
    remedy: 파일을 고치세요.
  too_few_gpus:
    cause: "요청한 GPU({wanted})를 이 머신에서 쓸 수 없습니다. 사용 가능한 GPU: {ids}."
    remedy: 사용 가능한 GPU를 지정하세요. CPU에서 여러 프로세스를 시험하려면 use_cpu를 설정하세요.
  not_queued:
    cause: "{run} 실행은 이 머신의 대기열에 없습니다."
    remedy: 대기 중인 실행만 순서를 바꿀 수 있습니다.
  nothing_to_save:
    cause: "{run} 실행은 학습 중이 아닙니다. 현재 상태: {state}."
    remedy: 진행 중인 실행만 저장할 수 있습니다.
  nothing_to_join:
    cause: "{minutes}분 동안 {path}에서 시작된 실행이 없습니다."
    remedy: 모든 머신이 공유하는 파일 시스템의 같은 output_dir로 0번 머신에서 실행을 시작하거나 재개하세요.
  auto_resumed:
    cause: "다음 문제가 발생해 실행을 자동으로 재개했습니다({limit}회 중 {count}회): {cause}"
    remedy: 마지막 체크포인트 이후의 스텝 외에는 잃은 것이 없습니다.
  stalled:
    cause: "{time} 이후로 실행에 진척이 없습니다."
    remedy: 실행은 그대로 둡니다. 멈춰 있다면 두 번 중단해 종료하세요. 재개하면 마지막 체크포인트부터 이어집니다.
  settings_edited:
    cause: "{file} 파일이 수정되었는데, 재개하면 수정 내용이 무시되거나 일부만 적용됩니다."
    remedy: "수정을 되돌리거나 실행을 복제하세요. 터미널에서는: tuneboard train {config} run_name=NEW"
  resume_takes_no_options:
    cause: 재개할 때는 처음 설정을 그대로 쓰므로 {options} 옵션은 무시됩니다.
    remedy: "대신 복제하세요: tuneboard train {config} {options} run_name=NEW"
  slurm_refuses:
    cause: "{command} 명령이 실패했습니다: {reason}"
    remedy: slurm_args를 확인하고, 이 머신에서 Slurm 명령이 동작하는지 확인하세요.
  rank_died:
    cause: 랭크 {rank}의 워커가 강제 종료되거나 비정상 종료되었습니다. 대개 메모리 부족(OOM)이 원인입니다.
    remedy: 시그널은 로그에 있습니다. 재개하면 마지막 체크포인트부터 이어집니다.
  rank_lost:
    cause: "워커와 다른 워커의 연결이 끊겼습니다: {reason}"
    remedy: 다른 머신과 네트워크를 확인하세요. 재개하면 마지막 체크포인트부터 이어집니다.
  accelerate_refuses:
    cause: "accelerate가 설정을 거부했습니다: {reason}"
    remedy: accelerate launch --help를 참고하세요.
  port_busy_for_ranks:
    cause: "{port} 포트가 사용 중입니다."
    remedy: 다른 main_process_port를 지정하세요. 머신이 한 대라면 비워 두세요.
  tracker_failed:
    cause: "{name} 트래커에 오류가 발생해 이 실행의 기록을 더 보내지 않습니다: {reason}"
    remedy: 실행은 계속되며 자체 로그는 온전히 남습니다.
  data_differs_here:
    cause: 이 머신이 읽는 데이터가 0번 머신과 다릅니다.
    remedy: 모든 머신의 같은 경로에 같은 파일을 두세요.
  sharded_cannot_answer:
    cause: 가중치나 시퀀스를 여러 랭크에 분할한 실행은 학습 중에 답변을 생성하지 않습니다.
    remedy: 대신 체크포인트를 평가하세요.
  job_config_missing:
    cause: "{inline}, {file} 중 어느 것도 설정되지 않았습니다."
    remedy: JSON 설정을 base64로 인코딩해 첫 번째 변수에 넣거나, 파일로 저장해 두 번째 변수에 경로를 지정하세요.
  job_config_unreadable:
    cause: "{source}의 내용이 JSON 객체가 아닙니다: {reason}"
    remedy: 내용을 고치세요.
  job_key_missing:
    cause: 설정에 {key} 키가 없습니다.
    remedy: 키를 추가하세요.
  job_key_refused:
    cause: Tuneboard는 {key} 키를 지원하지 않으며, 이를 무시하면 모델이 학습하는 내용이 달라집니다.
    remedy: 이 키를 빼세요. 지원하는 키는 docs/containers.md에 있습니다.
  job_tuner_unknown:
    cause: peft_method에 {method} 값은 없습니다.
    remedy: "사용 가능한 값: {known}."
  job_key_ignored:
    cause: "{key} 키는 알 수 없는 키여서 무시합니다."
    remedy: 지원하는 키는 docs/containers.md에 있습니다.
  job_has_changed:
    cause: "{path}에 설정이 다른 실행이 있습니다."
    remedy: 새 작업에 별도의 output_dir을 지정하거나, overwrite_output_dir을 설정해 기존 실행을 옮기세요.
  secret_in_settings:
    cause: accelerate 설정에 든 {key} 값이 실행 폴더에 저장됩니다.
    remedy: 이 값을 빼세요. AWS는 파일에 프로필을 지정하거나 AWS_ACCESS_KEY_ID와 AWS_SECRET_ACCESS_KEY를 설정하세요.
  sagemaker_needs_login:
    cause: AWS 자격 증명이 없습니다.
    remedy: accelerate 파일에 프로필을 지정하거나 AWS_ACCESS_KEY_ID와 AWS_SECRET_ACCESS_KEY를 설정하세요.
  sagemaker_one_machine:
    cause: SageMaker에서는 실행 하나가 머신 한 대를 쓰며, 그 안에서 프로세스를 직접 시작합니다.
    remedy: num_machines는 1, distributed_type은 'NO', num_processes 옵션은 머신의 GPU 수로 설정하세요.
  sagemaker_old_image:
    cause: accelerate가 선택할 이미지의 Python 버전이 3.11보다 낮습니다.
    remedy: accelerate 파일에 image_uri를 설정하거나, py_version과 해당 이미지의 pytorch_version, transformers_version을 설정하세요.
  sagemaker_cannot_take:
    cause: "{key} 옵션은 SageMaker에서 동작하지 않습니다."
    remedy: 이 옵션을 빼세요. 대안은 docs/scaling.md에 있습니다.
  sagemaker_cannot_track:
    cause: SageMaker 머신에는 트래커의 저장소도 로그인 정보도 없습니다.
    remedy: tensorboard를 사용하세요. 그 파일은 실행 결과와 함께 가져옵니다.
  sagemaker_cannot_save:
    cause: SageMaker 작업에는 ‘지금 저장’을 쓸 수 없습니다.
    remedy: save_steps 스텝마다 저장됩니다.
  sagemaker_cannot_resume:
    cause: SageMaker 작업은 이 머신에 있는 체크포인트에서 재개할 수 없습니다.
    remedy: "{path} 경로를 그대로 평가하거나 내보내세요. 또는 실행을 복제하세요."
  sagemaker_refuses:
    cause: "SageMaker에 작업을 제출하지 못했습니다: {reason}"
    remedy: 자격 증명과 accelerate 파일의 역할, 리전, 인스턴스 유형을 확인하세요.
  sagemaker_unreachable:
    cause: SageMaker에서 {job} 작업의 상태를 조회하지 못했습니다({reason}).
    remedy: 조회를 계속 시도합니다. 연결과 자격 증명을 확인하세요.
  sagemaker_not_stopped:
    cause: "{job} 작업을 중지하지 못해 요금이 계속 청구될 수 있습니다: {reason}"
    remedy: "다음 명령을 실행하세요: aws sagemaker stop-training-job --training-job-name {job}"
  sagemaker_not_fetched:
    cause: "{address}에서 실행 폴더를 가져오지 못했습니다: {reason}"
    remedy: 재개하면 새 작업을 시작하지 않고 가져오기만 다시 시도합니다.
  sagemaker_ended:
    cause: "실행이 완료되기 전에 SageMaker가 {job} 작업을 종료했습니다: {reason}"
    remedy: 작업의 출력은 로그에 있습니다. 시간 제한은 accelerate 파일의 additional_args 아래 max_run입니다.
  sagemaker_read_other_data:
    cause: SageMaker에서 데이터로 만든 예제가 이 머신에서와 다릅니다.
    remedy: SageMaker에서 제외된 행을 확인하고, 평가에는 eval_dataset을 따로 지정하세요.
  target_promised:
    cause: "{run} 실행이 {path}에 결과를 쓸 예정입니다."
    remedy: 다른 폴더를 선택하세요.
  target_filled:
    cause: 실행을 시작한 뒤 {path}에 다른 내용이 기록되어 결과를 복사하지 않았습니다.
    remedy: 그 폴더를 비우고 실행을 재개하세요. 학습을 다시 하지는 않습니다.
  deepspeed_file_hidden:
    cause: accelerate 설정에 지정한 DeepSpeed 파일은 실행과 함께 보관되지 않습니다.
    remedy: deepspeed_config_file을 빼고 그 파일을 deepspeed 옵션에 지정하세요.

  # Sharing the dashboard, and the API
  host_needs_login:
    cause: "{host}에서 대시보드를 열려면 로그인 설정이 필요합니다."
    remedy: tuneboard user add NAME --users FILE로 사용자를 추가하고, --users FILE로 대시보드를 시작하세요. 프록시 뒤나 컨테이너에서 혼자 쓴다면 --trusted-host NAME을 지정하세요.
  secret_in_reach:
    cause: "{path} 파일이 페이지에서 읽을 수 있는 폴더에 있습니다."
    remedy: 워크스페이스와 --allow로 지정한 폴더 밖에 두세요.
  users_unreadable:
    cause: "{path} 파일은 사용자 파일이 아니거나 사용자가 없습니다."
    remedy: tuneboard user add NAME --users FILE로 사용자를 추가하세요.
  user_unknown:
    cause: "{path}에 {name} 사용자가 없습니다."
    remedy: tuneboard user add로 추가하세요.
  bad_user_name:
    cause: 사용자 이름으로 쓸 수 없습니다.
    remedy: 문자, 숫자, 마침표, 하이픈, @로 64자 이내로 입력하세요.
  password_too_short:
    cause: 비밀번호가 너무 짧습니다.
    remedy: "{count}자 이상 입력하세요."
  passwords_differ:
    cause: 두 비밀번호가 일치하지 않습니다.
    remedy: 다시 시도하세요.
  tls_unusable:
    cause: "인증서 또는 키를 사용할 수 없습니다: {reason}."
    remedy: --tls-cert와 --tls-key에 PEM 파일을 지정하세요.
  host_needs_tls:
    cause: "{host}에서는 비밀번호와 데이터가 암호화되지 않은 채 네트워크로 전송됩니다."
    remedy: --tls-cert와 --tls-key를 지정하거나, HTTPS를 쓰는 프록시를 --trusted-host로 지정하세요. VPN 안이라면 --no-tls로 충분합니다.
  no_tls:
    cause: 비밀번호와 데이터가 암호화되지 않은 채 네트워크로 전송됩니다.
    remedy: --tls-cert와 --tls-key를 지정하거나 대시보드를 HTTPS 프록시 뒤에 두세요.
  not_owner:
    cause: 이 대시보드는 시작한 계정만 접속할 수 있는데, 본인인지 확인할 수 없습니다.
    remedy: "본인의 대시보드라면 시작할 때 출력된 토큰 포함 링크를 여세요. 스크립트에서는 그 토큰을 Authorization: Bearer TOKEN으로 보냅니다. 아니라면 tuneboard --port 0으로 직접 시작하거나, 소유자에게 --users로 공유해 달라고 요청하세요."
  host_not_trusted:
    cause: 이 대시보드에는 {host} 이름으로 접속한다는 설정이 없습니다.
    remedy: 본인의 프록시라면 --trusted-host {host} 옵션으로 대시보드를 시작하세요.
  bad_root_path:
    cause: "{path} 값은 프록시가 대시보드를 제공할 수 있는 경로가 아닙니다."
    remedy: --root-path /user/ana/proxy/7860처럼 경로만 지정하세요.
  bad_trusted_host:
    cause: "{host} 값은 호스트 이름이 아닙니다."
    remedy: --trusted-host gpu.example.com처럼 브라우저 주소창에 나오는 이름을 지정하세요.
  flags_conflict:
    cause: "{one}, {other} 옵션은 함께 쓸 수 없습니다."
    remedy: 둘 중 하나를 빼세요.
  no_private_folder:
    cause: Tuneboard의 전용 폴더({path})를 만들 수 없습니다.
    remedy: XDG_STATE_HOME을 이 계정이 소유한 폴더로 설정하세요.
  logout_not_stored:
    cause: "{path}에 쓸 수 없어 로그아웃은 대시보드를 다시 시작하기 전까지만 유지됩니다: {reason}."
    remedy: 대시보드 계정에 그 파일이 있는 폴더의 쓰기 권한을 주거나, 사용자의 비밀번호를 새로 설정하세요.
  upload_no_space:
    cause: "{path} 디스크에 공간이 부족해 이 파일을 저장하지 않았습니다."
    remedy: 실행이나 여분 체크포인트를 삭제하는 등 공간을 확보한 뒤 다시 업로드하세요.
  uploads_full:
    cause: 이 파일을 더하면 업로드 총량이 {limit} MiB를 넘습니다.
    remedy: "{path}에서 일부를 삭제하거나 --max-uploads-total을 늘리세요."
  environment_lost:
    cause: 대기열에 넣을 때의 환경 변수가 사라져 토큰과 키 없이 실행했습니다.
    remedy: HF_TOKEN 등이 필요하다면 그 변수가 설정된 곳에서 재개하거나 다시 시작하세요.
  request_refused:
    cause: Tuneboard는 자체 페이지와 스크립트의 요청에만 응답합니다.
    remedy: 시작할 때 출력된 주소를 여세요.
  login_needed:
    cause: 이 대시보드는 로그인이 필요합니다.
    remedy: "로그인하세요. API에서는 tuneboard user token으로 받은 토큰을 Authorization: Bearer TOKEN으로 보내세요."
  upload_too_large:
    cause: 요청 크기가 한도인 {limit} MiB를 넘습니다.
    remedy: 큰 파일은 --allow로 지정한 폴더에 두거나 --max-upload를 늘리세요.
  bad_request:
    cause: "요청을 처리할 수 없습니다: {reason}"
    remedy: "/api/docs를 참고하세요. 설정은 Content-Type: application/json과 함께 JSON 객체로 보냅니다."
  not_found:
    cause: "{name} 항목을 찾을 수 없습니다."
    remedy: 이름이나 ID를 확인하세요. 내보내기는 완료된 뒤에 다운로드할 수 있습니다.

  # Scripts and callbacks
  needs_own_processes:
    cause: 여러 프로세스, DeepSpeed, accelerate 설정 또는 Slurm을 쓰는 실행은 현재 프로세스 안에서 학습할 수 없습니다.
    remedy: detach=True를 전달하세요.
  callbacks_cannot_travel:
    cause: 분리된(detach) 실행은 별도 프로세스에서 동작하므로 Python 객체를 전달할 수 없습니다.
    remedy: 각 콜백을 file.py:Class 또는 package.module:Class로 지정하고 trust_remote_code를 설정하세요.
  callbacks_need_consent:
    cause: "{names} 콜백은 사용자 권한으로 실행되는 코드입니다."
    remedy: 신뢰할 수 있으면 trust_remote_code를 설정하세요.
  bad_callback:
    cause: "{entry} 항목은 클래스를 가리키지 않습니다."
    remedy: file.py:Class 또는 package.module:Class 형식으로 쓰세요.
  not_a_callback:
    cause: "{entry} 항목이 없거나 TrainerCallback이 아닙니다."
    remedy: transformers.TrainerCallback의 하위 클래스를 지정하세요.
  callback_fails:
    cause: "{entry} 콜백을 생성할 수 없습니다: {reason}"
    remedy: 임포트할 수 있고 인수 없이 생성할 수 있어야 합니다.
  callbacks_left_behind:
    cause: "실행을 시작할 때 있던 콜백 없이 계속합니다: {names}."
    remedy: 필요한 콜백이라면 실행을 중단하고 tuneboard.resume에 전달하세요.
  job_aborted:
    cause: "{path}의 작업이 중단되었습니다."
    remedy: 다시 시작하세요.

  # Sweeps and upkeep
  is_a_sweep:
    cause: 이 설정은 여러 옵션 값을 탐색하므로 실행 여러 개에 해당합니다.
    remedy: tuneboard sweep으로 시작하거나 sweep을 삭제하세요.
  nothing_to_sweep:
    cause: 설정에 탐색할 옵션이 없습니다.
    remedy: "다음과 같은 줄을 추가하세요. sweep: {{learning_rate: 1e-4..3e-3, lora_rank: [8, 32]}}"
  bad_sweep_values:
    cause: "{key} 옵션은 {values} 값으로 탐색할 수 없습니다."
    remedy: "[8, 32] 같은 리스트를 지정하세요. 숫자는 1e-4..3e-3 같은 오름차순 범위도 되며, 끝에 log 또는 linear를 붙일 수 있습니다."
  cannot_be_swept:
    cause: "{key} 옵션은 트라이얼마다 다르게 할 수 없습니다."
    remedy: sweep 밖에서 한 번만 설정하세요.
  swept_in_vain:
    cause: 현재 설정에서는 {key} 옵션이 효과가 없어 트라이얼 간에 차이가 생기지 않습니다.
    remedy: sweep에서 빼세요.
  not_in_a_sweep:
    cause: 스윕에서는 {key} 옵션을 쓸 수 없습니다.
    remedy: 트라이얼은 이 머신의 대기열을 거쳐 각자의 폴더에서 실행됩니다. 이 옵션을 삭제하세요.
  measure_not_of_stage:
    cause: "{stage} 단계에는 {measure} 지표가 없습니다."
    remedy: sweep_measure를 auto로 두세요.
  sweep_needs_validation:
    cause: 트라이얼 순위는 검증 데이터로 매기는데, 검증 데이터가 없습니다.
    remedy: 검증 데이터 크기(val_size) 또는 eval_dataset을 설정하세요. auto는 예제가 40개 미만이면 따로 떼어 두지 않습니다.
  scores_incomparable:
    cause: "{keys} 값이 달라지면 트라이얼마다 {measure} 지표의 의미가 달라집니다."
    remedy: 고정된 eval_dataset에서 eval_exact_match나 eval_rouge_l로 순위를 매기거나, 트라이얼을 평가한 뒤 선택하세요.
  name_taken:
    cause: "이미 사용 중인 이름입니다: {name}"
    remedy: 다른 이름을 선택하세요.
  notes_run_gone:
    cause: 이 실행은 더 이상 워크스페이스에 없습니다.
    remedy: 메모가 필요하면 복사해 두세요.
  notes_too_long:
    cause: 메모가 너무 깁니다.
    remedy: "{limit}자 이내로 줄이세요."

  # LLaMA-Factory's configs and folders
  keys_unused:
    cause: "다음 설정은 적용되지 않습니다: {keys}."
    remedy: 이 설정 없이 계속합니다. Tuneboard의 처리 방식은 docs/moving.md에 있습니다.
  keys_refused:
    cause: Tuneboard는 {keys} 설정을 지원하지 않으며, 이를 무시하면 결과가 달라집니다.
    remedy: 없어도 되는 설정은 삭제하세요. 가장 비슷한 옵션은 docs/moving.md에 있습니다.
  two_names:
    cause: "{key}, {other} 두 이름은 같은 옵션을 가리키는데 값이 서로 다릅니다."
    remedy: 하나만 남기세요.
  template_is_own:
    cause: "{name} 템플릿 대신 모델의 채팅 템플릿을 사용합니다."
    remedy: 다른 템플릿을 쓰려면 chat_template을 설정하세요.
  adapter_is_merged:
    cause: 이전 어댑터를 모델에 병합하고 그 위에 새 어댑터를 학습합니다.
    remedy: 결과는 병합 모델로 내보내세요. create_new_adapter를 설정하면 이 경고가 사라집니다.
  trains_nothing:
    cause: do_train이 꺼져 있어 이 설정으로는 아무것도 학습하지 않습니다.
    remedy: 모델을 채점하거나 예측을 얻으려면 평가 탭을 사용하세요.
  is_an_export:
    cause: export_dir이 있으므로 내보내기용 설정입니다.
    remedy: 내보내기 탭에서 불러오거나 tuneboard export FILE을 실행하세요.
  export_names_nothing:
    cause: 설정에 내보낼 대상이 없습니다.
    remedy: adapter_name_or_path를 지정하거나, 학습된 폴더를 model_name_or_path로 지정하세요.
  no_bf16_here:
    cause: bf16을 요청했지만 이 장치({device})는 bf16 연산을 지원하지 않습니다.
    remedy: 장치에 맞는 정밀도를 사용합니다. bf16을 삭제하면 이 경고가 사라집니다.
  not_an_output:
    cause: "{path} 폴더는 LLaMA-Factory의 출력 폴더가 아닙니다."
    remedy: trainer_log.jsonl, trainer_state.json 또는 adapter_config.json이 있는 폴더를 지정하세요.
  output_damaged:
    cause: "{path} 경로를 읽을 수 없습니다({reason})."
    remedy: 다시 복사하거나 실행의 체크포인트 중 하나를 여세요.
  output_has_no_weights:
    cause: "{path}에 safetensors 형식의 가중치가 없어 곡선만 볼 수 있습니다."
    remedy: 완료되지 않은 실행이라면 체크포인트 폴더 중 하나를 여세요.
  output_names_no_base:
    cause: "{path}에 베이스 모델이 기록되어 있지 않습니다."
    remedy: "직접 지정하세요: tuneboard open FOLDER --base MODEL"
  output_is_pissa:
    cause: "{path}의 어댑터는 공개된 베이스가 아니라 PiSSA가 변경한 베이스용입니다."
    remedy: 그 안의 pissa_converted 폴더를 여세요.
  read_only:
    cause: "{run} 실행은 다른 도구로 학습한 것이어서 읽기 전용입니다."
    remedy: 이 가중치에서 이어서 학습하려면 ‘추가 학습’을 선택하세요.
  family_not_for_stage:
    cause: "{model} 모델은 {family} 계열이어서 {stage} 단계로 학습할 수 없습니다."
    remedy: "{stages} 단계를 쓰거나 다른 계열의 모델을 선택하세요."
  format_not_for_model:
    cause: "{stage} 단계의 {family} 계열 모델은 {format} 형식으로 내보낼 수 없습니다."
    remedy: "다음 형식 중 하나로 내보내세요: {formats}."
  predict_plain_text:
    cause: "{run} 실행은 일반 텍스트로 학습했으므로 답할 프롬프트가 없습니다."
    remedy: 프롬프트와 답변 또는 레이블로 학습한 실행을 선택하세요.
  predict_several_files:
    cause: "{file}에 데이터 파일이 {count}개 있습니다."
    remedy: 한 번에 하나씩 예측하세요.
  predict_which_column:
    cause: 모델이 {file}의 어느 열을 읽어야 하나요?
    remedy: 학습에 쓴 것과 비슷한 텍스트가 있는 열을 선택하세요.
  predict_which_columns:
    cause: 이 실행의 프롬프트는 {columns} 열로 이루어지는데, {file}의 어느 열이 이에 해당하는지 분명하지 않습니다.
    remedy: 각각에 해당하는 열을 그 순서대로 선택하세요. 명령줄에서는 columns.prompt=[a, b]처럼 씁니다.
  predict_column_lacking:
    cause: 이 실행의 프롬프트에는 {columns} 열도 있었지만 {file}에는 없습니다.
    remedy: 그 열 없이 답변합니다. 이 파일에서 이름이 다르다면 열 매핑을 설정하세요.
  predict_columns_differ:
    cause: 이 실행의 프롬프트는 {trained} 열로 만들었지만, 지금은 {used} 열로 만듭니다.
    remedy: 모델이 이런 형식의 프롬프트를 본 적이 없으므로 답변을 확인하세요.
  synthesize_no_prompts:
    cause: "{name}에는 교사 모델에 보여 줄 수 있는 프롬프트가 없습니다."
    remedy: 문서라면 documents 레시피를 사용하세요. 표라면 columns.prompt=NAME처럼 프롬프트 열을 지정하세요.
  synthesize_no_passages:
    cause: "{name}에는 질문을 만들 만큼 긴 지문이 없습니다."
    remedy: 본문이 있는 문서를 선택하세요. 각 줄이 프롬프트라면 answer 레시피를 사용하세요.
  synthesize_no_examples:
    cause: "{name}에는 새 행의 본보기로 삼을 행이 없습니다."
    remedy: 도구 없이 프롬프트 하나와 그 답변으로 된 행을 몇 개 넣으세요.
  synthesize_all_answered:
    cause: "{name}의 모든 행에 이미 답변이 있습니다."
    remedy: 행을 늘리려면 expand 레시피를 사용하세요. 또는 columns.response=teacher처럼 교사 모델의 답변을 담을 새 열을 지정하세요.
  synthesize_images:
    cause: "{name}에 이미지가 있지만 교사 모델에는 텍스트만 보여 줍니다."
    remedy: 이미지가 없는 데이터를 선택하세요.
  synthesize_row_template:
    cause: 교사 모델에는 행 템플릿을 적용한 행을 보여 줄 수 없습니다.
    remedy: 템플릿을 빼고 columns.prompt=A columns.response=B처럼 열을 지정하세요.
  synthesize_label_unknown:
    cause: "{name}에 레이블이 {label}인 학습 행이 없어 본보기로 삼을 것이 없습니다."
    remedy: 표기를 확인하거나 그 레이블의 행을 몇 개 추가하세요.
  synthesize_bad_schema:
    cause: "JSON 스키마를 사용할 수 없습니다: {reason}"
    remedy: json_schema를 수정하세요. $ref는 스키마 내부를 가리켜야 합니다.
  synthesize_schema_type:
    cause: JSON 스키마가 객체나 배열의 스키마가 아닙니다.
    remedy: "type: object를 지정하세요. 여러 단어 중에서 고르게 하려면 labels를 사용하세요."
  synthesize_unread_texts:
    cause: "문서에서 읽을 수 없어 질문을 만들지 않는 부분: {count}개. 첫 번째는 {file}의 {row}번 부분입니다: {reason}."
    remedy: 해당 파일을 교체하거나 그 부분 없이 계속하세요.
  synthesize_unusable_rows:
    cause: "학습에 쓸 수 없어 출력에서 제외한 행: {count}개."
    remedy: 데이터 탭이나 tuneboard check에서 목록과 이유를 볼 수 있습니다.
  synthesize_output_exists:
    cause: "{path} 파일이 이미 있거나 다른 작업이 쓰는 중입니다."
    remedy: 다른 이름을 선택하세요. 파일은 절대 덮어쓰지 않습니다.
  synthesize_output_appeared:
    cause: 작업을 시작한 뒤 {path} 경로에 다른 파일이 생겼습니다.
    remedy: 그 파일을 옮기고 재개하세요. 응답은 모두 보관됩니다.
  synthesize_input_changed:
    cause: 작업을 시작한 뒤 {name} 또는 그 테스트 데이터가 바뀌었습니다.
    remedy: 새 작업을 시작하세요. 요청이 그대로인 응답은 모두 재사용됩니다.
  synthesize_cap:
    cause: 다음 요청이 한도인 {cap}토큰을 넘을 수 있습니다. {rows}개 행 중 {made}개에 {used}토큰을 썼으며, 전체 예상치는 {tokens}토큰이었습니다.
    remedy: "한도를 높여 계속하세요: tuneboard resume {job} max_teacher_tokens=N. 지금까지 생성한 행은 그 폴더의 {file}에 있습니다."
  synthesize_useless:
    cause: "{tried}개 행 중 {made}개만 쓸 수 있어 작업을 중단했습니다({reasons}). 예: {sample}"
    remedy: "{file} 파일을 확인하세요. 더 강한 교사 모델이나 다른 지시문을 써 보고, 응답이 잘린다면 max_new_tokens를 높이세요. 그래도 계속하려면 min_usable_share=0으로 재개하세요."
  synthesize_judge_unreliable:
    cause: 두 답변의 순서를 바꿨을 때 심사 모델이 선택을 유지한 비율이 {count}쌍 중 {share}에 그쳐, 선택이 대부분 우연입니다.
    remedy: 더 강한 judge_model을 지정하세요. 또는 rejected_model에 더 약한 모델을 지정하면 심사 모델이 필요 없습니다.
  synthesize_one_answer:
    cause: "생성한 행 {made}개 중 {count}개의 답변이 같습니다: {answer}"
    remedy: 몇 개를 읽어 보세요. 틀렸다면 더 강한 교사 모델을 쓰거나, 답변을 구별하는 기준을 지시문에 적으세요.
  resume_cannot_change:
    cause: 재개는 작업을 시작할 때의 설정을 따르므로 {key} 옵션을 바꿀 수 없습니다.
    remedy: "대신 새 작업을 시작하세요. 재개할 때 바꿀 수 있는 옵션: {keys}."
  predict_output_format:
    cause: "{path}의 확장자는 저장할 수 있는 형식이 아닙니다."
    remedy: "이름이 다음 중 하나로 끝나게 하세요: {formats}."
  predict_output_exists:
    cause: "{path} 파일이 이미 있거나 다른 예측이 쓰는 중입니다."
    remedy: 다른 이름을 선택하세요. 파일은 절대 덮어쓰지 않습니다.
  predict_output_appeared:
    cause: 예측을 시작한 뒤 {path} 경로에 다른 파일이 생겼습니다.
    remedy: 그 파일을 옮기고 재개하세요. 지금까지의 답변은 보관됩니다.
  predict_output_in_own:
    cause: "{path}에는 Tuneboard가 다른 항목을 보관합니다."
    remedy: "{exports} 안이나 워크스페이스 밖의 파일을 선택하세요."
  predict_output_gone:
    cause: "{path} 파일이 사라졌거나 저장된 뒤 변경되었습니다."
    remedy: 다시 예측하세요.
  predict_over_sheet_limit:
    cause: "{file}의 {row}행이 통합 문서의 한도({rows}행, 셀당 {characters}자)를 넘습니다."
    remedy: 대신 .csv, .jsonl 또는 .parquet 파일로 저장하세요.
  predict_workbook_converted:
    cause: 새 통합 문서에는 {file}에서 읽은 시트만 들어가며, 각 셀은 표시되는 텍스트로 저장됩니다.
    remedy: 서식과 다른 시트를 유지하려면 먼저 파일을 .xlsx로 저장하세요.
  predict_file_changed:
    cause: 예측을 시작한 뒤 {path} 파일이 바뀌어 답변이 행과 맞지 않을 수 있습니다.
    remedy: 이전 파일로 되돌리고 재개하거나, 새 예측을 시작하세요.
  predict_model_changed:
    cause: 예측을 시작한 뒤 {run}의 모델이 바뀌었습니다.
    remedy: 한 모델이 모든 행에 답하도록 새 예측을 시작하세요.
  predict_answers_cut:
    cause: "max_new_tokens에서 잘린 답변: {count}개."
    remedy: 해당 예측은 불완전합니다. max_new_tokens를 늘려 다시 예측하세요.
  job_not_resumable:
    cause: "{name} 작업은 {kind} 유형이어서 재개할 수 없습니다."
    remedy: 다시 시작하세요.
  trial_unscored:
    cause: 검증에서 트라이얼 순위를 매길 지표가 나오지 않았습니다. 정확도는 답변이 레이블일 때만 있습니다.
    remedy: eval_exact_match 같은 다른 sweep_measure를 선택하세요.
  auto_needs_rows:
    cause: 자동 탐색에는 학습, 선정, 테스트에 쓸 수 있는 행이 {fewest}개 이상 필요합니다. 이 데이터에는 {rows}개가 있습니다.
    remedy: 행을 추가하거나, tuneboard check로 일부 행을 쓸 수 없는 이유를 확인하세요. 일반 실행은 더 적은 행으로도 됩니다.
  auto_needs_real_rows:
    cause: 자동 탐색에는 선정과 테스트에 쓸 실제 행이 {fewest}개 이상 필요합니다. 이 데이터에는 {rows}개가 있으며, 모델이 생성한 행으로는 대신하지 않습니다.
    remedy: 실제 행을 추가하거나 eval_dataset과 test_dataset을 모두 지정하세요. 일반 실행은 더 적은 행으로도 가능합니다.
  auto_needs_test:
    cause: 학습할 행을 남기면서 테스트 행을 떼어 둘 수 없었습니다.
    remedy: test_size를 줄이거나, 프롬프트가 다른 행을 추가하거나, test_dataset을 지정하세요.
  test_is_training_data:
    cause: 테스트 데이터에 학습 데이터의 프롬프트가 대부분 들어 있어, 새 프롬프트에서의 성능을 알 수 없습니다.
    remedy: 다른 테스트 데이터를 지정하거나 비워 두세요. 비워 두면 자동 탐색이 일부 행을 떼어 둡니다.
  not_with_auto:
    cause: 자동 탐색은 트라이얼을 직접 계획하고 데이터를 전부 읽으므로 {key} 옵션을 함께 쓸 수 없습니다.
    remedy: 이 옵션을 빼세요. 원하는 모델을 시도하려면 models에 나열하세요.
  models_given_twice:
    cause: models와 model_name_or_path가 모두 설정되어 있습니다.
    remedy: 하나만 남기세요.
  measure_needs_one_model:
    cause: "{measure} 지표는 토크나이저에 따라 달라지므로 서로 다른 모델의 순위를 매길 수 없습니다."
    remedy: sweep_measure를 빼거나 모델을 하나만 지정하세요.
  model_too_large_here:
    cause: 이 머신의 메모리에 들어가지 않습니다.
    remedy: 시도하려면 메모리가 더 큰 머신을 쓰세요.
  model_not_tried:
    cause: 남은 시간 안에 1위가 될 가능성이 낮았습니다.
    remedy: time_limit을 늘리거나 models에 이 모델을 지정하세요.
  trial_out_of_time:
    cause: 모델 다운로드와 로드에 남은 시간을 대부분 썼습니다.
    remedy: time_limit을 늘리세요. 다운로드한 파일은 다음번을 위해 보관됩니다.
  time_limit_passed:
    cause: 이 머신에서 모델을 학습하고 테스트하기에 {limit}분은 부족해 {spent}분이 걸렸습니다.
    remedy: time_limit을 늘리세요.

options:
  Options:
    model_name_or_path:
      label: 모델
      help: Hub ID, 모델 폴더 또는 이어서 학습할 실행의 이름입니다.
    dataset:
      label: 데이터
      help: 파일, 폴더 또는 Hub ID입니다. 여러 개는 쉼표로 구분하고, name#500은 500행만 씁니다.
    finetuning_type:
      label: 학습 방식
      help: LoRA 어댑터, 전체 가중치, 일부 레이어 또는 소프트 프롬프트를 학습합니다.
    stage:
      label: 학습 단계
      help: 데이터에 담긴 내용에 맞게 선택합니다.
    teacher_model:
      label: 교사 모델
      help: 같은 계열의 더 큰 모델 또는 실행입니다. Hub ID, 폴더 또는 실행 이름으로 지정합니다.
    multi_label:
      label: 다중 레이블
      help: 한 행에 레이블이 여러 개이거나 없을 수 있는지 여부입니다. auto는 답변이 리스트이거나 a; b 형태일 때 켜집니다.
    label_separator:
      label: 레이블 구분자
      help: 한 행의 레이블 사이에 오는 문자로, ; 또는 newline 등입니다. JSON 리스트는 none입니다. 구분자가 있으면 빈 답변은 레이블이 없는 행으로 봅니다.
    pref_loss:
      label: 선호 손실
      help: sigmoid가 원래의 DPO입니다. ORPO와 SimPO에는 참조 모델이 필요 없습니다.
    pref_beta:
      label: 베타
      help: KL 페널티의 강도입니다. 높을수록 참조 모델에 가깝게 유지됩니다. auto는 0.1이며, SimPO에서는 2입니다.
    pref_ftx:
      label: SFT 손실 가중치
      help: 선호 답변의 SFT 손실을 이 가중치로 더합니다.
    simpo_gamma:
      label: SimPO 마진(gamma)
      help: 선호 답변의 보상이 비선호 답변보다 앞서야 하는 정도입니다.
    kto_chosen_weight:
      label: 좋은 답변 가중치
      help: 손실에서 좋은 답변의 가중치입니다.
    kto_rejected_weight:
      label: 나쁜 답변 가중치
      help: 손실에서 나쁜 답변의 가중치입니다. auto는 나쁜 답변 전체의 비중을 좋은 답변 전체와 같게 맞춥니다.
    reward_funcs:
      label: 내장 보상
      help: exact_match, final_number, json_valid 중에서 고릅니다. 보상을 하나도 지정하지 않으면 exact_match를 씁니다.
    reward_pattern:
      label: 패턴 보상
      help: 정규 표현식입니다. 이 패턴을 포함한 답변은 1을 받습니다.
    reward_length:
      label: 길이 보상
      help: 목표 길이(토큰 수)입니다. 이 길이의 답변은 1, 두 배나 절반이면 0.5를 받습니다.
    reward_model:
      label: 보상 모델
      help: rm 단계 실행의 이름 또는 폴더입니다.
    reward_file:
      label: 보상 함수
      help: Python 파일입니다. 이름에 reward가 든 함수를 TRL과 같은 방식으로 호출합니다. trust_remote_code가 필요합니다.
    reward_weights:
      label: 보상 가중치
      help: '{{final_number: 2, length: 0.5}}처럼 이름별로 지정합니다. 나머지는 1입니다.'
    num_generations:
      label: 프롬프트당 답변 수
      help: 그룹 크기입니다. 같은 프롬프트의 답변끼리 서로 비교합니다. 배치 크기는 프롬프트 수로 셉니다.
    max_completion_length:
      label: 최대 답변 길이
      help: 답변의 최대 토큰 수입니다. auto는 256 또는 길이 보상 값의 두 배입니다.
    temperature:
      label: 온도
      help: 답변을 샘플링할 때의 온도입니다.
    beta:
      label: KL 페널티(beta)
      help: 참조 모델에서 멀어진 정도에 적용됩니다. auto는 GRPO에서 0, RLOO에서 0.05입니다.
    distill_beta:
      label: 발산(beta)
      help: 1은 교사 모델이 높은 확률을 주는 쪽에 집중하는 역방향 KL, 0은 교사 모델이 낼 수 있는 답변을 모두 포괄하는 순방향 KL입니다. 그 사이는 Jensen-Shannon 발산입니다.
    eval_dataset:
      label: 검증 데이터
      help: 학습 데이터의 일부 대신 검증에 쓸 데이터입니다.
    val_size:
      label: 검증 데이터 크기
      help: 프롬프트 단위로 무작위로 떼어 둘 예제입니다. 1 미만은 비율, 그 이상은 개수, 0은 없음입니다. auto는 약 5%(8~200개)이며, 예제가 40개 미만이면 떼어 두지 않습니다.
    max_samples:
      label: 데이터셋당 최대 행 수
      help: 각 데이터셋에서 이만큼의 행을 무작위로 뽑아 씁니다.
    interleave_probs:
      label: 데이터셋 가중치
      help: 학습 예제에서 차지할 비중을 3, 1처럼 데이터셋마다 하나씩 지정합니다.
    mix_strategy:
      label: 혼합 방식
      help: concat은 각 예제를 한 번씩 씁니다. 가중치에 맞추기 위해 interleave_under는 일부 예제를 빼고 interleave_over는 반복합니다. auto는 가중치가 있으면 interleave_over, 없으면 concat입니다.
    cutoff_len:
      label: 최대 시퀀스 길이
      help: 예제의 최대 토큰 수입니다. auto는 모델의 컨텍스트와 메모리가 허용하는 한 데이터에 맞춥니다.
    long_examples:
      label: 긴 예제 처리
      help: whole은 답변을 자르지 않습니다. 일반 텍스트는 나누고, 그 밖의 긴 예제는 사용할 수 없는 것으로 셉니다. truncate는 모두 자르고, drop은 개수와 관계없이 제외하며, refuse는 실행을 거부합니다.
    block_size:
      label: 블록 크기
      help: 긴 일반 텍스트를 이 토큰 수의 블록으로 나누며, 패킹한 묶음의 크기도 같습니다. auto는 cutoff_len을 설정했다면 그 값, 아니면 패킹 시 2048, 그 외에는 4096입니다.
    max_dropped_share:
      label: 제외 행 허용 비율
      help: 데이터셋에서 사용할 수 없는 행이 이 비율을 넘고 5개보다 많으면 실행을 거부합니다.
    dataset_seed:
      label: 데이터 시드
      help: 행 샘플링, 검증 분할, 혼합에 쓰는 시드입니다.
    columns:
      label: 열 매핑
      help: "{{prompt: text, response: category}}처럼 각 열의 역할을 지정합니다. 리스트로 쓰면 여러 열을 프롬프트 하나 또는 JSON 답변 하나로 합칩니다. a.b는 중첩된 값을 가리킵니다."
    column_types:
      label: JSON 답변의 타입
      help: "{{zip: text}}처럼 지정하며 number, boolean, json도 됩니다. 나머지 열은 모든 셀에 공통인 타입을, 없으면 text를 씁니다."
    file_splits:
      label: 폴더 내 파일의 스플릿
      help: "이름으로 알 수 없는 파일의 용도를 {{blood_test.csv: train}}처럼 지정합니다. validation, test, ignore도 됩니다."
    data_formatter_template:
      label: 행 템플릿
      help: "{{{{column}}}} 자리를 채워 각 행을 하나의 텍스트로 만듭니다. 채팅 템플릿은 적용하지 않습니다."
    response_template:
      label: 응답 템플릿
      help: 행 템플릿이나 일반 텍스트에서 답변 앞에 오는 마커입니다. 그 뒤만 학습합니다.
    model_name:
      label: 어시스턴트 이름
      help: 데이터의 {{{{name}}}} 자리에 들어갑니다.
    model_author:
      label: 어시스턴트 제작자
      help: 데이터의 {{{{author}}}} 자리에 들어갑니다.
    sheet:
      label: 시트
      help: "통합 문서에서 읽을 시트입니다. 파일이 여러 개면 {{a.xlsx: June}}처럼 파일별로도 지정할 수 있습니다."
    header_row:
      label: 헤더 행
      help: 열 이름이 있는 행의 스프레드시트 기준 번호입니다. 없으면 0입니다. 비워 두면 자동으로 찾습니다.
    read_hidden_rows:
      label: 숨겨진 행 읽기
      help: 통합 문서에서 필터링되었거나 숨겨진 행도 읽습니다.
    dataset_encoding:
      label: 파일 인코딩
      help: "유니코드가 아닌 파일에 cp1250, shift_jis처럼 지정합니다. {{a.csv: cp1250}}처럼 파일별로도 지정할 수 있습니다."
    dataset_dir:
      label: 데이터 폴더
      help: dataset_info.json이 있는 폴더입니다. 데이터의 상대 경로도 여기서 찾습니다.
    streaming:
      label: 데이터 스트리밍
      help: 학습하면서 토큰화하고, 각 데이터셋의 처음 1,000행만 점검합니다. max_steps가 필요합니다.
    buffer_size:
      label: 셔플 버퍼
      help: 스트림은 이만큼의 예제 안에서 섞습니다.
    default_system:
      label: 시스템 프롬프트
      help: 시스템 프롬프트가 없는 모든 대화에 적용됩니다.
    chat_template:
      label: 채팅 템플릿
      help: 모델의 템플릿 대신 plain, alpaca, chatml, llama3, mistral, gemma, .jinja 파일 또는 Jinja 코드를 씁니다.
    tools_prompt:
      label: 도구 호출 형식
      help: native는 채팅 템플릿에 맡기되, 템플릿이 호출을 누락하면 hermes를 씁니다.
    enable_thinking:
      label: "사고 사용"
      help: "모델이 답하기 전에 추론할지 여부입니다. auto는 학습 답변에 추론이 있으면 켭니다. 끄면 데이터의 추론을 제외합니다."
    add_special_tokens:
      label: 새 특수 토큰
      help: <think>, </think>처럼 어휘에 추가할 토큰입니다. 이 토큰의 임베딩도 학습합니다.
    special_tokens:
      label: PAD, EOS, BOS, UNK 토큰
      help: '{{pad_token: <PAD>}}처럼 지정합니다. 토크나이저에 없는 토큰은 추가해 학습합니다.'
    train_on_prompt:
      label: 프롬프트도 학습
      help: 답변뿐 아니라 프롬프트에서도 손실을 계산합니다.
    mask_history:
      label: 마지막 턴만 학습
      help: 대화의 이전 답변은 컨텍스트로만 쓰고 손실에서 제외합니다.
    loss_scale:
      label: 손실 가중치
      help: '답변의 부분별 가중치입니다. react, ignore_empty_think 또는 {{"Action:": 2, "/[0-9]+/": 3}} 같은 규칙을 씁니다.'
    lora_rank:
      label: LoRA 랭크
      help: 어댑터의 크기입니다. 높을수록 더 많이 배울 수 있고 메모리도 더 씁니다.
    lora_alpha:
      label: LoRA 알파
      help: 어댑터의 출력에 알파/랭크를 곱합니다. auto는 이 배율을 2로 맞춥니다.
    lora_dropout:
      label: LoRA 드롭아웃
      help: 학습 중 어댑터의 입력을 0으로 만드는 비율입니다.
    lora_target:
      label: 대상 모듈
      help: q_proj, v_proj 같은 이름. all은 LM 헤드와 MoE의 전문가 및 라우터를 뺀 모든 선형 레이어입니다.
    lora_experts:
      label: 전문가에도 LoRA 적용
      help: 각 라우팅 전문가에도 어댑터를 붙입니다. 더 많이 배울 수 있지만 메모리와 시간이 훨씬 많이 듭니다.
    additional_target:
      label: 함께 학습할 모듈
      help: embed_tokens, lm_head, norm처럼 통째로 학습할 모듈입니다.
    use_dora:
      label: DoRA
      help: 가중치 각 행의 크기를 방향과 따로 학습합니다. 더 느립니다.
    use_rslora:
      label: rsLoRA
      help: 알파를 랭크의 제곱근으로 나눈 배율을 씁니다. 높은 랭크에 적합합니다.
    loraplus_lr_ratio:
      label: LoRA+ 비율
      help: 어댑터의 B 행렬에 적용할 학습률 배수입니다(예를 들어 16).
    pissa_init:
      label: PiSSA
      help: 어댑터를 0이 아닌 베이스의 주성분으로 초기화합니다.
    pissa_iter:
      label: PiSSA 반복 횟수
      help: 고속 SVD의 반복 횟수입니다. -1이면 정확한 SVD를 씁니다.
    pissa_convert:
      label: PiSSA 변환
      help: 원본 베이스용 일반 LoRA 어댑터도 pissa_converted에 저장합니다.
    freeze_trainable_layers:
      label: 학습할 레이어 수
      help: 마지막 레이어부터 이만큼 학습합니다. 음수면 첫 레이어부터 셉니다.
    num_virtual_tokens:
      label: 가상 토큰 수
      help: 소프트 프롬프트의 길이로, 모든 예제 앞에 붙여 학습하는 토큰의 수입니다.
    prompt_tuning_init_text:
      label: 프롬프트 초기 텍스트
      help: 이 텍스트를 반복하거나 잘라 프롬프트를 초기화합니다. 비워 두면 무작위 토큰을 씁니다.
    image_max_pixels:
      label: 최대 이미지 픽셀 수
      help: 더 큰 이미지는 이 픽셀 수로 축소합니다.
    do_image_splitting:
      label: 이미지 타일 분할
      help: 이미지를 타일로 나눕니다. 끄면 SmolVLM 같은 모델은 세부를 덜 보는 대신 토큰이 10분의 1로 줄어듭니다. auto는 모델의 기본값입니다.
    freeze_vision_tower:
      label: 비전 타워 동결
      help: 이미지 인코더를 학습하지 않습니다.
    freeze_multi_modal_projector:
      label: 프로젝터 동결
      help: 비전 타워와 언어 모델 사이의 부분을 학습하지 않습니다.
    learning_rate:
      label: 학습률
      help: auto는 모델 크기를 따릅니다. LoRA는 135M 파라미터에서 1e-3, 8B에서 2e-4이고, full은 그 10분의 1, freeze는 3분의 1입니다. prompt는 0.03입니다. sft 외의 단계는 더 낮습니다. 인코더는 full에서 1e-4이며, MiniLM보다 크면 더 낮습니다.
    max_steps:
      label: 최대 스텝 수
      help: 에포크 수 대신 이만큼의 옵티마이저 스텝 동안 학습합니다.
    num_train_epochs:
      label: 에포크
      help: 데이터 전체를 반복하는 횟수입니다. sft에서는 문서에 대한 질문이거나 행이 적은 레이블 또는 JSON 데이터이면 기본값이 최대 12까지 늘어납니다. 분류기의 기본값은 행 수에 따라 2~20입니다.
    per_device_train_batch_size:
      label: 배치 크기
      help: 장치별 배치당 예제 수입니다. 스텝을 메모리에 맞는 마이크로 배치로 나눠 계산하므로 필요한 메모리와는 무관합니다.
    gradient_accumulation_steps:
      label: 그래디언트 누적
      help: 옵티마이저 스텝 하나에 누적할 배치 수입니다.
    packing:
      label: 예제 패킹
      help: 배치를 예제 대신 block_size 토큰 묶음 단위로 셉니다. 스텝이 커지고 수는 줄지만 빨라지지는 않습니다. auto는 pt 단계에서 패킹합니다.
    lr_scheduler_type:
      label: 학습률 스케줄러
      help: 워밍업 후 학습률이 변하는 방식입니다.
    warmup_steps:
      label: 워밍업 스텝
      help: 워밍업 스텝 수입니다. 1 미만이면 비율입니다.
    warmup_ratio:
      label: 워밍업 비율
      help: 전체 스텝 중 학습률이 0부터 올라가는 구간의 비율입니다.
    optim:
      label: 옵티마이저
      help: Adafactor, 8비트 계열, GaLore, APOLLO는 AdamW보다 메모리를 덜 씁니다. 마지막 둘은 어댑터에 쓸 수 없습니다.
    optim_args:
      label: 옵티마이저 인수
      help: "예: rank=64, update_proj_gap=100, scale=0.25"
    neftune_noise_alpha:
      label: NEFTune 알파
      help: 학습 중 임베딩에 더할 노이즈입니다(예를 들어 5). 기본 경로를 사용합니다.
    weight_decay:
      label: 가중치 감쇠
      help: 학습하는 가중치를 0 쪽으로 당깁니다.
    max_grad_norm:
      label: 그래디언트 클리핑
      help: 더 큰 그래디언트는 이 노름으로 줄입니다. 0이면 클리핑하지 않습니다.
    train_sampling_strategy:
      label: 예제 순서
      help: random은 에포크마다 새로 섞고, sequential은 파일 순서를 따릅니다.
    seed:
      label: 시드
      help: 어댑터의 초기 가중치, 예제 순서, 드롭아웃에 쓰는 시드입니다.
    logging_steps:
      label: 로그 간격
      help: 곡선의 점 사이 스텝 수입니다. auto는 1이며, 아주 긴 실행에서는 최대 10입니다.
    eval_steps:
      label: 검증 간격
      help: 검증 사이의 스텝 수입니다. 마지막 스텝은 항상 검증합니다. auto는 검증을 실행 시간의 약 10%로 유지합니다.
    eval_first_step:
      label: 첫 스텝 검증
      help: 검증 곡선의 시작점을 만듭니다. auto는 eval_steps를 설정하지 않았을 때 검증합니다.
    eval_samples:
      label: 샘플 답변
      help: 검증할 때마다 모델이 답변할 검증 프롬프트 수입니다. 답변은 실행 페이지에 표시됩니다.
    predict_with_generate:
      label: 검증 중 답변 생성
      help: 검증할 때마다 모든 검증 프롬프트에 답변하고 완전 일치, ROUGE 등을 기록합니다. 느립니다.
    keep_best_checkpoint:
      label: 최적 체크포인트 보관
      help: 검증 결과가 가장 좋을 때마다 저장하고 그 체크포인트를 보관합니다. save_steps를 설정한 경우 auto는 그 체크포인트가 결과일 때만 보관합니다.
    load_best_model_at_end:
      label: 최적 체크포인트를 결과로
      help: auto는 최적 체크포인트가 태스크 자체의 지표에서 마지막 스텝보다 확실히 나을 때 결과로 씁니다. true는 검증 손실이 가장 낮거나 보상이 가장 높은 체크포인트를, false는 마지막 스텝을 씁니다.
    save_steps:
      label: 저장 간격
      help: 체크포인트 사이의 스텝 수입니다. auto는 전체의 10분의 1(10~500스텝)입니다.
    save_total_limit:
      label: 보관할 체크포인트 수
      help: 오래된 체크포인트는 삭제됩니다. auto는 어댑터 10개 또는 모델 2개를 보관합니다.
    plot_loss:
      label: 차트 저장
      help: 손실 곡선을 실행 폴더에 PNG 파일로 저장합니다.
    early_stopping_steps:
      label: 조기 종료 대기 횟수
      help: 검증 결과가 이 횟수만큼 연속으로 나아지지 않으면 실행을 종료합니다.
    early_stopping_threshold:
      label: 조기 종료 임곗값
      help: 조기 종료를 판단할 때 이 값보다 크게 나아져야 개선으로 봅니다.
    target_loss:
      label: 목표 손실
      help: 검증 손실이 이 값까지 내려가면 실행을 종료합니다. 검증이 없으면 학습 손실을 봅니다.
    max_minutes:
      label: 시간 제한
      help: 학습 시간이 이 값(분)에 이르면 실행을 종료합니다. 재개 전후의 시간을 합산합니다.
    rules:
      label: 규칙
      help: '로그의 지표에 대한 식과 그때 할 동작입니다. 예: {{grad_norm > 50: save}}'
    trainer_controller_config_file:
      label: 컨트롤러 파일
      help: fms-hf-tuning 형식의 규칙입니다.
    auto_resume:
      label: 비정상 종료 시 재개
      help: 비정상 종료된 실행을 마지막 체크포인트에서 자동으로 재개할 횟수입니다.
    stall_minutes:
      label: 정체 경고
      help: 이 시간(분) 동안 진척이 없으면 경고를 표시하되 실행은 그대로 둡니다.
    callbacks:
      label: 콜백
      help: package.module:Class 또는 file.py:Class 형식의 TrainerCallback 클래스입니다. trust_remote_code가 필요합니다.
    sweep:
      label: 탐색 공간
      help: '{{lora_rank: [8, 32], learning_rate: 1e-4..3e-3}}처럼 옵션마다 리스트나 범위를 지정합니다. ‘시작’을 누르면 여러 실행을 만들고 순위를 매깁니다.'
    sweep_trials:
      label: 트라이얼 수
      help: 만들 실행의 수입니다. auto는 리스트의 모든 조합이며, 범위가 있으면 12입니다.
    sweep_measure:
      label: 순위 기준
      help: 트라이얼의 순위를 매기는 지표입니다. auto는 검증 손실이며, GRPO와 RLOO에서는 보상, 분류기에서는 정확도입니다.
    sweep_pruning:
      label: 가지치기
      help: 완료된 트라이얼의 같은 시점 중앙값보다 나쁜 트라이얼을 종료합니다.
    report_to:
      label: 트래커
      help: tensorboard, wandb, mlflow, trackio, aim 중에서 고릅니다. 실행의 자체 로그는 항상 남습니다.
    experiment:
      label: 실험
      help: 트래커에서 이 실행이 속할 프로젝트 또는 실험입니다.
    exp_metadata:
      label: 실험 메타데이터
      help: '옵션과 함께 기록됩니다. 예: {{team: search}}'
    aim_repo:
      label: Aim 저장소
      help: 비워 두면 워크스페이스의 trackers/aim을 씁니다.
    mlflow_tracking_uri:
      label: MLflow 트래킹 URI
      help: 비워 두면 $MLFLOW_TRACKING_URI를, 그것도 없으면 워크스페이스의 trackers/mlflow.db를 씁니다.
    training_logs_filename:
      label: 추가 로그
      help: 손실을 fms-hf-tuning 형식으로 기록할 실행 폴더 안의 파일입니다.
    model_revision:
      label: 리비전
      help: Hub 모델의 브랜치, 태그 또는 커밋입니다. 사용한 커밋은 실행에 기록됩니다.
    adapter_name_or_path:
      label: 시작 어댑터
      help: 실행 이름 또는 LoRA 어댑터 폴더입니다. 먼저 모델에 병합됩니다.
    tokenizer_name_or_path:
      label: 토크나이저
      help: 모델의 토크나이저 대신 쓸 Hub ID 또는 폴더입니다.
    model_hub:
      label: 허브
      help: ID를 조회할 곳입니다.
    cache_dir:
      label: 캐시 폴더
      help: 허브의 기본 캐시 대신 모델을 내려받을 폴더입니다.
    trust_remote_code:
      label: 원격 코드 신뢰
      help: 일부 모델에는 Python 코드가 들어 있고, 보상 함수와 콜백도 코드입니다. 사용자 권한으로 실행됩니다.
    rope_scaling:
      label: RoPE 스케일링
      help: 모델의 컨텍스트 길이를 cutoff_len까지 늘립니다. cutoff_len이 auto이면 최대 4배까지 늘립니다.
    shift_attn:
      label: 시프트 희소 어텐션
      help: 긴 예제를 더 빨리 학습하는 LongLoRA의 방식입니다. 어텐션을 최대 시퀀스 길이의 4분의 1 크기인 그룹 안으로 제한합니다. 검증과 답변에는 전체 어텐션을 씁니다.
    embedding_size_multiple_of:
      label: 어휘 크기 패딩
      help: 토큰을 추가할 때 임베딩 크기를 이 값의 배수로 늘립니다.
    dtype:
      label: 가중치 타입
      help: auto는 GPU에서 어댑터를 학습하면 16비트, 그 외에는 float32입니다.
    bf16:
      label: bf16 혼합 정밀도
      help: bfloat16으로 연산합니다. auto는 이를 지원하는 GPU와, 측정 결과 더 빠른 CPU에서 사용합니다.
    fp16:
      label: fp16 혼합 정밀도
      help: float16으로 연산합니다. auto는 bfloat16을 지원하지 않는 GPU에서 사용합니다.
    quantization_bit:
      label: 양자화 비트 수
      help: 동결된 가중치를 4비트(QLoRA) 또는 8비트로 유지해 메모리를 아낍니다.
    quantization_method:
      label: 양자화 방식
      help: bitsandbytes와 HQQ는 4비트와 8비트를, torchao와 EETQ는 8비트를 지원합니다.
    quantization_type:
      label: 4비트 타입
      help: NF4가 FP4보다 가중치 분포에 더 잘 맞습니다.
    double_quantization:
      label: 이중 양자화
      help: 스케일도 양자화해 가중치당 0.4비트를 아낍니다.
    bnb_4bit_compute_dtype:
      label: 4비트 연산 타입
      help: 가중치를 역양자화할 타입입니다. auto는 가중치 타입과 같습니다.
    flash_attn:
      label: 어텐션 구현
      help: fa2와 fa3은 FlashAttention이고, disabled는 transformers의 eager 어텐션입니다. auto 외의 값은 기본 경로를 사용합니다.
    device_map:
      label: 디바이스 맵
      help: GPU 하나에 들어가지 않는 모델의 레이어를 여러 GPU에 차례로 배치합니다.
    max_memory:
      label: 장치별 최대 메모리
      help: "{{0: 20GiB, 1: 24GiB}}처럼 가중치가 쓸 수 있는 메모리 한도를 장치별로 지정합니다."
    gradient_checkpointing:
      label: 그래디언트 체크포인팅
      help: 활성값을 다시 계산해 메모리를 아끼는 대신 시간이 최대 50% 더 걸립니다. auto는 메모리에 맞는 최소한의 레이어에만 적용합니다.
    checkpointed_layers:
      label: 체크포인팅 레이어 수
      help: 처음에 적용할 레이어 수입니다. 예제가 메모리에 들어가지 않으면 늘어납니다.
    max_tokens_per_pass:
      label: 마이크로 배치당 최대 토큰 수
      help: 스텝을 이 토큰 수 이하의 마이크로 배치로 나눠 계산하며, 그래디언트는 같습니다. auto는 여유 메모리에 맞춥니다.
    gpu_memory_fraction:
      label: GPU 메모리 비율
      help: 실행이 쓸 수 있는 GPU 메모리(VRAM)의 최대 비율입니다.
    fast_path:
      label: 고속 경로
      help: 패딩이나 전체 로짓 텐서 없이 같은 그래디언트를 계산합니다. 끄면 transformers와 TRL의 기본 경로를 씁니다.
    torch_compile:
      label: torch.compile
      help: 컴파일에 1분쯤 걸리지만 이후 GPU에서 더 빨라집니다. auto는 GPU에서 오래 걸리는 실행일 때 컴파일합니다.
    cuda_graphs:
      label: CUDA 그래프
      help: GPU 작업을 한 번 기록해 두고 재생하여 Python을 기다리지 않게 합니다. auto는 200스텝 이상인 실행에서 사용합니다.
    use_cpu:
      label: CPU로 학습
      help: GPU가 있어도 사용하지 않습니다.
    num_processes:
      label: 프로세스 수
      help: 멀티 GPU 학습용입니다. 모든 머신을 통틀어 GPU당 하나입니다. auto는 머신당 하나 또는 gpu_ids에 지정한 수만큼입니다.
    gpu_ids:
      label: GPU
      help: 0, 1처럼 지정합니다. 비워 두면 먼저 비는 GPU를 씁니다.
    deepspeed:
      label: DeepSpeed
      help: zero1, zero2, zero3, zero2_offload, zero3_offload 또는 직접 만든 JSON 파일입니다.
    fsdp:
      label: FSDP2
      help: 가중치를 여러 GPU에 샤딩합니다. 이 옵션도 DeepSpeed도 쓰지 않으면 GPU마다 사본을 둡니다(DDP).
    cp_size:
      label: 컨텍스트 병렬화
      help: 예제 하나를 나눠 처리할 GPU 수입니다. FSDP2가 필요합니다.
    sp_size:
      label: 시퀀스 병렬화
      help: 예제 하나를 나눠 처리할 GPU 수입니다. DeepSpeed가 필요합니다.
    num_machines:
      label: 머신 수
      help: 멀티 노드 학습의 노드 수입니다. 모든 머신이 실행 폴더에 접근할 수 있어야 합니다.
    machine_rank:
      label: 이 머신의 랭크
      help: 이 머신의 번호입니다. 0번 머신이 실행을 만들고, 나머지는 그 output_dir을 통해 합류합니다.
    main_process_ip:
      label: 메인 프로세스 주소
      help: 다른 머신에서 접속할 0번 머신의 주소입니다.
    main_process_port:
      label: 메인 프로세스 포트
      help: 비워 두면 머신이 한 대일 때는 빈 포트를, 여러 대일 때는 29500을 씁니다.
    accelerate_config_file:
      label: accelerate 설정 파일
      help: accelerate config로 만든 파일입니다.
    accelerate_launch_args:
      label: accelerate 플래그
      help: 'accelerate launch의 플래그입니다. 예: {{dynamo_backend: inductor}}'
    slurm:
      label: Slurm에 제출
      help: 노드가 이 설치 환경과 실행 폴더에 접근할 수 있어야 합니다.
    slurm_args:
      label: Slurm 플래그
      help: 'sbatch의 긴 플래그입니다. 예: {{partition: gpu, time: 120}}'
    run_name:
      label: 실행 이름
      help: 비워 두면 데이터 이름을 따서 짓습니다.
    output_dir:
      label: 출력 폴더
      help: 워크스페이스의 폴더 대신 실행에 쓸 새 폴더 또는 빈 폴더입니다.
    overwrite_output_dir:
      label: 이전 실행 교체
      help: 폴더에 이전 실행이 있으면 옆의 .replaced로 옮깁니다. 그 밖의 폴더는 건드리지 않습니다.
    save_model_dir:
      label: 결과 복사 위치
      help: 최종 가중치와 토크나이저를 복사할 새 폴더 또는 빈 폴더입니다.
    lora_post_process_for_vllm:
      label: vLLM용 어댑터
      help: 체크포인트와 결과에서 추가 토큰의 임베딩 행을 별도 파일에 저장합니다.
    extra_args:
      label: 추가 트레이너 인수
      help: '{{adam_beta2: 0.95}}처럼 지정하면 해당 단계의 TRL 설정에 그대로 전달됩니다. 이름은 TRL 버전에 따라 바뀔 수 있습니다.'
  CheckpointOptions:
    checkpoint:
      label: 체크포인트
      help: 최종 결과 대신 쓸 체크포인트의 스텝입니다.
  ModelOptions:
    trust_remote_code:
      label: 원격 코드 신뢰
      help: 모델에 포함된 Python 코드를 실행합니다. 학습 실행은 자체 설정을 따릅니다.
  Sampling:
    max_new_tokens:
      label: 최대 생성 토큰 수
      help: 답변의 최대 길이입니다. auto는 1,024이며, 평가에서는 가장 긴 정답의 1.5배(최소 32)입니다.
    temperature:
      label: 온도
      help: 0이면 항상 확률이 가장 높은 토큰을 고릅니다. 높을수록 다양해집니다.
    do_sample:
      label: 샘플링
      help: auto는 온도가 0보다 높을 때 샘플링합니다. true인데 온도가 0이면 온도 1로 샘플링합니다.
    top_p:
      label: Top p
      help: 누적 확률이 이 값에 이르는 상위 토큰 중에서 샘플링합니다.
    top_k:
      label: Top k
      help: 이만큼의 상위 토큰 중에서 샘플링합니다. 0이면 전체입니다.
    repetition_penalty:
      label: 반복 페널티
      help: 1보다 크면 이미 나온 토큰의 확률이 낮아집니다.
    seed:
      label: 시드
      help: 샘플링을 재현할 수 있게 합니다.
  EndpointOptions:
    max_concurrency:
      label: 최대 동시 요청 수
      help: 엔드포인트에 동시에 보내는 요청 수입니다. 429 응답이 오는 동안에는 줄여서 보냅니다.
    request_timeout:
      label: 요청 타임아웃
      help: 다시 요청하기 전에 엔드포인트의 답변 하나를 기다리는 시간(초)입니다.
  EvaluateOptions:
    eval_dataset:
      label: 데이터
      help: 비워 두면 실행의 홀드아웃 행을 씁니다. 정답이 없는 프롬프트도 됩니다.
    against:
      label: 비교 대상
      help: 베이스 모델 대신 비교할 다른 실행, 체크포인트 또는 모델입니다.
    judge_model:
      label: 심사 모델
      help: 두 답변을 비교할 모델 또는 실행입니다. 엔드포인트를 쓰면 그곳의 모델 이름입니다.
    judge_url:
      label: 심사 모델 엔드포인트
      help: http://localhost:8080/v1 같은 OpenAI 호환 엔드포인트입니다.
    judge_rubric:
      label: 루브릭
      help: 더 나은 답변의 기준입니다. 비워 두면 정확성을 먼저 보고, 그다음 요점에 맞고 명확한지 봅니다.
    max_judge_tokens:
      label: 토큰 한도
      help: 심사 모델의 입력과 출력 토큰이 이 값을 넘기 전에 심사를 중단합니다.
    baselines:
      label: 베이스라인
      help: commonest, tfidf, few_shot, embeddings 중에서 고르거나 none으로 지정합니다. 비워 두면 태스크에 맞는 것을 모두 씁니다.
    columns:
      label: 열 매핑
      help: 열 이름이 실행의 데이터와 다를 때 각 열의 역할을 지정합니다.
    sheet:
      label: 시트
      help: 통합 문서에서 읽을 시트입니다.
    header_row:
      label: 헤더 행
      help: 열 이름이 있는 행의 스프레드시트 기준 번호입니다. 없으면 0입니다. 비워 두면 자동으로 찾습니다.
    read_hidden_rows:
      label: 숨겨진 행 읽기
      help: 통합 문서에서 필터링되었거나 숨겨진 행도 읽습니다.
    dataset_encoding:
      label: 파일 인코딩
      help: 유니코드가 아닌 파일에 cp1250, shift_jis처럼 지정합니다.
    file_splits:
      label: 폴더 내 파일의 스플릿
      help: "이름으로 알 수 없는 파일의 용도를 {{blood_test.csv: test}}처럼 지정합니다. 테스트 파일을 사용합니다."
    max_samples:
      label: 데이터셋당 최대 행 수
      help: 각 데이터셋에서 학습하지 않은 행을 이만큼 무작위로 뽑아 씁니다.
    default_system:
      label: 시스템 프롬프트
      help: 시스템 프롬프트가 없는 대화에 적용됩니다. 비워 두면 실행의 값을 씁니다.
    per_device_eval_batch_size:
      label: 배치 크기
      help: 한 번에 생성할 최대 답변 수입니다. 비워 두면 장치에 맞게 정합니다.
    num_beams:
      label: 빔 수
      help: 1보다 크면 빔 서치를 씁니다.
  PredictOptions:
    file:
      label: 파일
      help: 답변할 행입니다. 학습에서 읽을 수 있는 형식이면 모두 됩니다.
    output_file:
      label: 출력 파일
      help: 새 파일입니다. 확장자(csv, tsv, jsonl, json, xlsx, parquet)가 형식을 정합니다.
    columns:
      label: 열 매핑
      help: 열 이름이 실행의 데이터와 다를 때 각 열의 역할을 지정합니다.
    sheet:
      label: 시트
      help: 통합 문서에서 읽을 시트입니다.
    header_row:
      label: 헤더 행
      help: 열 이름이 있는 행의 스프레드시트 기준 번호입니다. 없으면 0입니다. 비워 두면 자동으로 찾습니다.
    dataset_encoding:
      label: 파일 인코딩
      help: 유니코드가 아닌 파일에 cp1250, shift_jis처럼 지정합니다.
    default_system:
      label: 시스템 프롬프트
      help: 시스템 프롬프트가 없는 대화에 적용됩니다. 비워 두면 실행의 값을 씁니다.
    max_new_tokens:
      label: 최대 생성 토큰 수
      help: 답변의 최대 길이입니다. auto는 실행의 레이블이나 JSON에 충분한 길이이며, 그 외에는 1,024입니다.
    per_device_eval_batch_size:
      label: 배치 크기
      help: 한 번에 생성할 최대 답변 수입니다. 비워 두면 장치에 맞게 정합니다.
  SynthesizeOptions:
    dataset:
      label: 데이터
      help: 바탕이 될 문서, 프롬프트 또는 레이블이 있는 행입니다. 파일, 폴더 또는 Hub ID로 지정합니다.
    recipe:
      label: 레시피
      help: answer는 빠진 답변이나 레이블을 채우고, documents는 질문과 답변을, expand는 비슷한 행을, prefer는 DPO용 쌍을 만듭니다. auto는 데이터에 따라 정합니다.
    teacher_model:
      label: 교사 모델
      help: 모델 또는 실행입니다. 엔드포인트를 쓰면 그곳의 모델 이름입니다.
    teacher_url:
      label: 교사 모델 엔드포인트
      help: http://localhost:8080/v1 같은 OpenAI 호환 엔드포인트입니다.
    trust_remote_code:
      label: 원격 코드 신뢰
      help: 모델에 포함된 Python 코드를 실행합니다. 학습 실행은 자체 설정을 따릅니다.
    instruction:
      label: 지시문
      help: 교사 모델에 전달하는 내용입니다. 비워 두면 레시피의 기본 지시문을 씁니다.
    num_rows:
      label: 생성할 행 수
      help: 생성할 최대 행 수입니다. 비워 두면 데이터에서 만들 수 있는 만큼 만듭니다. expand는 데이터가 두 배가 될 때까지 최대 1,000개 행으로 드문 레이블을 채웁니다.
    max_teacher_tokens:
      label: 토큰 한도
      help: 프롬프트와 답변의 토큰 합계가 이 값을 넘기 전에 작업을 중단합니다. 한도를 높여 계속할 수 있습니다.
    output_file:
      label: 출력 파일
      help: 새 .jsonl 파일입니다. 비워 두면 워크스페이스의 exports에 만듭니다.
    preview:
      label: 미리 보기
      help: 5개 행만 생성해 보여 주고 파일은 쓰지 않습니다.
    dry_run:
      label: 드라이 런
      help: 레시피, 지시문, 예상 토큰 수만 보여 줍니다. 교사 모델에는 요청하지 않습니다.
    labels:
      label: 레이블
      help: answer에서는 고를 레이블, expand에서는 행을 생성할 레이블입니다. 비워 두면 데이터의 레이블을 씁니다.
    json_schema:
      label: JSON 스키마
      help: 모든 답변이 따를 스키마입니다. 비워 두면 데이터의 답변이 JSON일 때 그 스키마를 씁니다.
    questions_per_passage:
      label: 지문당 질문 수
      help: 짧은 지문에서는 더 적게 만듭니다.
    wordings_per_question:
      label: 질문당 표현 수
      help: 각 표현은 답변이 같은 행 하나가 됩니다. 나머지 표현으로 사실을 배웠는지 테스트하려고 하나를 홀드아웃할 수 있습니다.
    passage_length:
      label: 지문 길이
      help: 지문의 최대 글자 수입니다.
    keep_real_rows:
      label: 실제 행 유지
      help: 실제 행으로 검증할 수 있도록 데이터의 원래 행도 출력에 넣습니다.
    rejected_model:
      label: 더 약한 모델
      help: 이 모델의 답변이 비선호 답변이 됩니다. 비워 두면 데이터의 답변을 선호, 교사 모델의 답변을 비선호로 삼거나, 심사 모델이 두 답변의 순위를 매깁니다.
    rejected_url:
      label: 더 약한 모델의 엔드포인트
      help: 더 약한 모델의 OpenAI 호환 엔드포인트입니다.
    judge_model:
      label: 심사 모델
      help: 두 답변의 순위를 양쪽 순서로 매기는 모델입니다. 비워 두면 교사 모델을 씁니다.
    judge_url:
      label: 심사 모델 엔드포인트
      help: 심사 모델의 OpenAI 호환 엔드포인트입니다.
    min_usable_share:
      label: 사용 가능한 행의 최소 비율
      help: 쓸 수 있는 행의 비율이 이보다 낮으면 작업을 일찍 중단합니다.
    temperature:
      label: 온도
      help: 높을수록 다양해집니다. auto는 답변에는 0, 새 프롬프트에는 약 1입니다.
    max_new_tokens:
      label: 최대 생성 토큰 수
      help: 응답의 최대 길이입니다. 잘린 응답은 제외합니다. auto는 요청 내용에 따라 정합니다.
    seed:
      label: 시드
      help: 예제 선택과 샘플링에 쓰는 시드입니다. 시드를 바꾸면 다른 행이 생성됩니다.
    eval_dataset:
      label: 검증 또는 테스트 데이터
      help: 교사 모델에 보여 주지 않으며, 생성한 행과 중복되어서도 안 되는 행입니다.
    stage:
      label: 학습할 단계
      help: classify이면 답변이 레이블입니다. dpo, kto, rm이면 auto 레시피는 prefer가 됩니다.
    val_size:
      label: 검증 데이터 크기
      help: 프롬프트 단위로 무작위로 떼어 둘 예제입니다. 1 미만은 비율, 그 이상은 개수, 0은 없음입니다. auto는 약 5%(8~200개)이며, 예제가 40개 미만이면 떼어 두지 않습니다.
    dataset_seed:
      label: 데이터 시드
      help: 행 샘플링, 검증 분할, 혼합에 쓰는 시드입니다.
    max_samples:
      label: 데이터셋당 최대 행 수
      help: 각 데이터셋에서 이만큼의 행을 무작위로 뽑아 씁니다.
    columns:
      label: 열 매핑
      help: "{{prompt: text, response: category}}처럼 각 열의 역할을 지정합니다. 리스트로 쓰면 여러 열을 프롬프트 하나 또는 JSON 답변 하나로 합칩니다. a.b는 중첩된 값을 가리킵니다."
    column_types:
      label: JSON 답변의 타입
      help: "{{zip: text}}처럼 지정하며 number, boolean, json도 됩니다. 나머지 열은 모든 셀에 공통인 타입을, 없으면 text를 씁니다."
    file_splits:
      label: 폴더 내 파일의 스플릿
      help: "이름으로 알 수 없는 파일의 용도를 {{blood_test.csv: train}}처럼 지정합니다. validation, test, ignore도 됩니다."
    sheet:
      label: 시트
      help: "통합 문서에서 읽을 시트입니다. 파일이 여러 개면 {{a.xlsx: June}}처럼 파일별로도 지정할 수 있습니다."
    header_row:
      label: 헤더 행
      help: 열 이름이 있는 행의 스프레드시트 기준 번호입니다. 없으면 0입니다. 비워 두면 자동으로 찾습니다.
    read_hidden_rows:
      label: 숨겨진 행 읽기
      help: 통합 문서에서 필터링되었거나 숨겨진 행도 읽습니다.
    dataset_encoding:
      label: 파일 인코딩
      help: "유니코드가 아닌 파일에 cp1250, shift_jis처럼 지정합니다. {{a.csv: cp1250}}처럼 파일별로도 지정할 수 있습니다."
    dataset_dir:
      label: 데이터 폴더
      help: dataset_info.json이 있는 폴더입니다. 데이터의 상대 경로도 여기서 찾습니다.
    multi_label:
      label: 다중 레이블
      help: 한 행에 레이블이 여러 개이거나 없을 수 있는지 여부입니다. auto는 답변이 리스트이거나 a; b 형태일 때 켜집니다.
    model_name:
      label: 어시스턴트 이름
      help: 데이터의 {{{{name}}}} 자리에 들어갑니다.
    model_author:
      label: 어시스턴트 제작자
      help: 데이터의 {{{{author}}}} 자리에 들어갑니다.
    default_system:
      label: 시스템 프롬프트
      help: 시스템 프롬프트가 없는 모든 대화에 적용됩니다.
  SuspectOptions:
    model_name_or_path:
      label: 모델
      help: 학습할 모델입니다. 실행을 지정하면 홀드아웃할 행을 정하는 데 반영됩니다.
    encoder:
      label: 인코더
      help: 텍스트를 읽는 문장 인코더입니다. auto는 텍스트의 언어에 맞는 작은 인코더입니다. none이면 tf-idf만 쓰고 아무것도 다운로드하지 않습니다.
    max_checked_rows:
      label: 검사할 최대 행 수
      help: 행이 이보다 많으면 무작위 샘플을 검사합니다. auto는 100,000개이며, 텍스트가 길거나 레이블이 많으면 줄어듭니다.
    output_file:
      label: 출력 파일
      help: 목록을 저장할 새 .csv 파일입니다. 비워 두면 작업 폴더에만 저장합니다.
    apply:
      label: 적용
      help: 데이터의 새 버전에서 오류 의심 레이블도 수정합니다. 홀드아웃 행은 그대로 둡니다.
  ChatOptions:
    default_system:
      label: 시스템 프롬프트
      help: 비워 두면 학습할 때의 시스템 프롬프트를 씁니다.
    against:
      label: 비교 대상
      help: 각 메시지에 함께 답할 다른 실행, 체크포인트 또는 모델입니다.
  ExportOptions:
    format:
      label: 형식
      help: 병합 모델은 transformers와 vLLM용, 어댑터는 PEFT용, GGUF는 llama.cpp와 Ollama용, ONNX는 onnxruntime에서 쓰는 분류기용입니다.
    gguf_type:
      label: GGUF 타입
      help: 작은 타입일수록 정밀도가 낮습니다. q8_0 뒤의 타입은 PATH에 llama-quantize가 있어야 합니다.
    lora_post_process_for_vllm:
      label: vLLM용
      help: 추가 토큰의 임베딩 행을 어댑터에서 new_embeddings.safetensors로 옮깁니다.
    export_dir:
      label: 폴더
      help: 새 폴더 또는 빈 폴더입니다.
    export_dtype:
      label: 가중치 타입
      help: auto는 학습할 때 쓴 타입입니다.
    export_size:
      label: 최대 샤드 크기
      help: GB 단위입니다. 더 큰 모델은 샤드로 나눕니다.
    temperature:
      label: 온도
      help: 내보낸 모델의 기본값입니다. 비워 두면 채팅, 평가와 마찬가지로 확률이 가장 높은 토큰을 고릅니다.
    top_p:
      label: Top p
      help: 누적 확률이 이 값에 이르는 상위 토큰 중에서 샘플링합니다.
    top_k:
      label: Top k
      help: 이만큼의 상위 토큰 중에서 샘플링합니다. 0이면 전체입니다.
    repetition_penalty:
      label: 반복 페널티
      help: 비워 두면 채팅, 평가와 마찬가지로 적용하지 않습니다.
    max_new_tokens:
      label: 최대 생성 토큰 수
      help: 답변의 최대 길이입니다. 비워 두면 채팅과 마찬가지로 1,024입니다.
    export_hub_model_id:
      label: 리포지토리
      help: you/model처럼 지정하면 검증된 모델을 HF_TOKEN으로 그곳에 푸시합니다.
    hub_private_repo:
      label: 비공개
      help: 본인만 리포지토리를 볼 수 있습니다.
  DoctorOptions:
    checks:
      label: 점검 항목
      help: 수행할 점검입니다. 비워 두면 모두 수행합니다.
    check_minutes:
      label: 시간 제한
      help: 이 시간(분)이 지나면 점검이 멈춘 것으로 보고 실패 처리합니다.
    use_cpu:
      label: CPU 사용
      help: GPU가 있어도 사용하지 않습니다.
    gpu_ids:
      label: GPU
      help: 0, 1처럼 지정하며 최대 2개를 씁니다. 비워 두면 먼저 비는 GPU를 씁니다.
