//! What errors mean. To teach `classify` a new kind of message, add a row here and a case to `tests/data/errors.jsonl`.
//!
//! # Precedence
//!
//! The first row that holds decides. The rows are in this order:
//!
//! 1. Traps: messages that use another kind's words.
//! 2. Causes that do not pass soon, as the body names them. Wrappers call these "rate limit" or "server error" too.
//! 3. The server's own `x-should-retry: false`.
//! 4. Throttling and overload, as the body names them. They come with any status and any error type.
//! 5. The 4xx statuses, and the general words for a refused request.
//! 6. Timeouts, lost connections and server errors, by name and then by status.
//! 7. Weak words, which decide only where nothing else does.
//!
//! So the body outranks the status, and a reason to stop outranks a reason to go on.
//!
//! # Syntax
//!
//! | | |
//! |---|---|
//! | `rate limit` | These words in a row. Letter case, `-s`, `-ed`, `-ing` and what stands between them do not matter. |
//! | `a\|b` | One of them. |
//! | `a ~ b` | Both, in any order, `b` within ten words of `a`. A sentence's end counts as seven. |
//! | `a & b` | Both, anywhere. |
//! | `a ! b` | `a`, and nowhere `b`. |
//! | `$name` | One of a set. |
//! | `#429`, `#5xx` | A status that was given, or is written as one. |
//! | `#retry`, `#noretry` | The header `x-should-retry` is `true`, or `false`. |
//! | `#oversize` | The number after "requested" is above the one after "limit". |
//! | `#wait`, `#short`, `#long` | The text states a wait: any, up to 2 minutes, over 30 minutes. |

use super::Kind::{self, *};

/// What clients call any 429. Only the whole phrase is found, so that it does not pass for the body's own "rate limit".
pub const WRAPPERS: &[&str] = &["rate limit error", "too many requests error", "429 too many requests"];

#[rustfmt::skip]
pub const SETS: &[(&str, &str)] = &[
    ("not", "not|no|t|cannot|never|without|unable|lack|none|nothing"),
    ("over", "exceed|over|above|beyond|past|more than|greater than|larger than|longer than|bigger than|too|surpass|\
        overflow|break|outgrow|超|过长|太长|过大|太大|过多"),
    ("spent", "exceed|reach|hit|exhaust|used up|used all|use up|spent|out of|run out|ran out|run into|ran into|over|\
        past|at|met|deplete|consume|drain|nothing|left|no more|gone|maxed|用满|用完|用尽|耗尽|达到|已达|超|触及|上限|\
        不足"),
    ("limit", "limit|quota|cap|allowance|allocation|budget|ceiling|限额|额度|配额|上限|限制"),
    ("maximum", "max|maximum|limit|cap|capped|allowed|at most|up to|最大|上限|限制"),
    ("money", "credit|balance|funds|wallet|余额|积分|点数|资源包"),
    ("lacking", "insufficient|sufficient|enough|too little|cover|nothing|neither|none left|too low|low|out of|run out|\
        ran out|exhaust|deplete|used up|used all|spent|no|any|zero|empty|negative|need|require|short|expired|不足|不够|\
        用完|用尽|耗尽|没有|无可用"),
    ("minute", "per minute|per min|a minute|each minute|per second|tpm|rpm|qps|qpm|rps|tps|itpm|otpm|每分钟|每秒"),
    ("window", "daily|weekly|monthly|hourly|per day|a day|each day|for the day|today|per week|per month|per hour|\
        this week|this month|tpd|rpd|hour|86400|每日|日限额|今天|今日|当日|本日|每天|每周|本周|每月|本月|小时"),
    ("throttle", "rate limit|ratelimit|throttle|too many request|rate exceeded|speed limit|limiting requests|限流|限速|\
        速率|频率|频繁|频次"),
    ("google", "resource exhausted|generativelanguage|googleapis|google|gemini|vertex|metric|quota id|quota failure"),
    ("alibaba", "dashscope|aliyun|aliyuncs|alibabacloud|allocated quota|allocation quota|qwen"),
    ("credential", "api key|apikey|key|credential|access token|auth token|refresh token|bearer token|security token|\
        oauth|jwt|authentication|authorization|login|sign in|password|令牌|密钥|秘钥|凭证"),
    ("wrong", "invalid|incorrect|wrong|bad|expired|missing|revoke|malformed|not valid|no valid|not set|not provided|\
        empty|not found|required|rejected|unrecognized|leaked|deleted|disabled|not configured|must be set|\
        no longer valid|not be refreshed|无效|错误|不正确|过期|失效|为空|未提供|缺少|不合法|不存在"),
    ("absent", "not found|not exist|t exist|no such|unknown|not find|t find|cannot find|t be found|not be found|\
        decommission|deprecate|retire|discontinue|sunset|no longer|end of life|end of its life|removed|not recognized|\
        unrecognized|not a valid|不存在|未找到|找不到|没有找到|下线|下架|未知"),
    ("model", "model|deployment|engine|模型"),
    ("account", "account|organization|org|project|workspace|user|team|tenant|access|账号|账户|帐号|用户"),
    ("parameter", "parameter|param|argument|field|property|schema|value|role|signature|temperature|top p|tool|function|\
        tool choice|image|format|message|content|block|json|payload|thinking|reasoning|max tokens|参数|字段|格式"),
    ("timeout", "timeout|time out|timedout|etimedout|esockettimedout|deadline exceeded|took too long|taking too long|\
        too long to respond|超时|逾时"),
    ("connection", "connection|connect|socket|stream|network|peer|pipe|transport|tls|ssl|handshake|websocket|tcp|连接|\
        网络"),
    ("broken", "close|reset|refuse|lost|lose|drop|dropped|broke|broken|abort|interrupt|terminate|disconnect|fail|\
        failure|unreachable|cut|shut|severed|died|prematurely|hung up|中断|断开|失败|重置|拒绝|异常|错误|关闭"),
];

#[rustfmt::skip]
pub const ROWS: &[(Kind, &str)] = &[
    // 1. Traps
    (Aborted, "abort error|user abort|aborted by the user|aborted by user|user cancel|user cancelled|canceled by user|\
        client abort|client cancel|aborted stream|cancelled by user|cancelled by the user|canceled by the user|\
        interrupted by user|ns binding aborted|用户取消 ! $timeout|#400|#429|#5xx|handle abort error|\
        connection aborted"),
    // OpenAI and Groq: one request is larger than the whole allowance of a minute.
    (RequestTooLarge, "too large|too big ~ request & $minute|$window"),
    (RequestTooLarge, "#oversize & $minute|$window"),
    // Google: a quota of 0 never clears, whatever wait it states.
    (Billing, "limit 0|quota value 0|limit of 0 & free tier"),
    (Permission, "limit 0|quota value 0|limit value value 0|limit value 0|limit of 0 & quota|$throttle ! remaining 0"),
    (Billing, "free tier only|free allocated quota|free quota|free trial|免费额度 ~ $spent|expired|ended ! $window|\
        $minute|reset"),
    // Google's and Alibaba's throttles talk of plans, billing and insufficient quota.
    (UsageLimit, "per day|daily & quota & $google"),
    (RateLimit, "current quota|quota exceeded|insufficient quota|check quota & $google|$alibaba|#short ! $money|#long|\
        $window|arrearage"),
    (RateLimit, "capacity|quota ~ reset & #short"),
    // Bedrock's "too many tokens" is a throttle, Cohere's is the context.
    (UsageLimit, "too many tokens ~ $window"),
    (RateLimit, "too many tokens & wait|$minute|$throttle|rate limit error|bedrock|#429"),
    // llama.cpp and Ollama answer 500 to what no second try mends.
    (Other, "more system memory|not enough memory|insufficient memory|insufficient system resources|of system memory|\
        out of memory|no space left"),
    (Other, "quota & set item|local storage|indexed db|disk quota|edquot"),
    (Other, "certificate|cert ~ self signed|verify|expired|invalid|issuer|untrusted|altname"),

    // A program's own bug, whatever its names say.
    (Other, "attribute error|reference error|is not defined|is not a function|has no attribute|\
        cannot read properties ! #4xx|#5xx"),
    (Billing, "extra usage ! reset|#wait|usage limit|limit reached|hit your|$window"),
    // A limit that only its owner lifts, whatever period it has.
    (Billing, "key with a higher|included credits|inference limit|safe experience mode|limit is set to 0|\
        free tier only|remain quota ! #wait"),
    // OpenRouter reserves credit for the requests that are running.
    (RateLimit, "in flight ~ credit|budget|settle"),
    (Permission, "fair usage policy|fair use policy|公平使用|organization has disabled|disabled by your|\
        admin has disabled ! #wait"),

    // 2. Causes that do not pass soon
    (OutputLimit, "finish reason length|stop reason max tokens|finish reason max tokens|reason max output tokens|\
        length finish reason|incomplete length|length limit was reached|max tokens reached|output length error|\
        max turn requests"),
    (OutputLimit, "response|answer|reply|output|generation ~ truncate|cut|incomplete|stopped|hit|reached|exceeded|ran|\
        went over ~ output token|max tokens|length limit|token limit|output limit ! $throttle|context|#400|$minute"),
    (OutputLimit, "响应|回复|回答 ~ 超过|达到|截断 & 输出 ! $throttle|上下文|#400|$minute|$timeout"),

    (ContentPolicy, "content filter|content policy|content management|content moderation|usage policy|usage policies|\
        responsible ai|data inspection failed|inappropriate|exists risk|risk exists|prohibited content|\
        sensitive content|sensitive word|new sensitive|prompt blocked|block reason|reason safety|reason recitation|\
        stop reason refusal|content safety|guardrail|bio policy|cyber policy|敏感|不安全|违规|违禁|内容审核|内容安全|\
        不合规|不当内容"),
    (ContentPolicy, "safety|moderation|policy|policies|guidelines|harmful|unsafe|recitation|high risk ~ flagged|marked|\
        block|violate|violation|filter|reject|trigger|refuse ! cors|iam|data policy|identity|organization policy|\
        service control|security policy|access policy|$throttle"),
    (ContentPolicy, "flagged ~ conversation|risk|content|prompt|message|input|output|response|image ! $throttle"),

    (Billing, "afford|arrearage|arrears|overdue|unpaid|past due|欠费|充值|预扣 ! $throttle|#wait|usage limit|资源包已"),
    // Relays call these "rate limit" too.
    (Billing, "subscription|plan|trial|套餐|订阅|会员 ~ expired|lapsed|到期|过期 ! #wait"),
    (Billing, "outstanding invoice|unpaid invoice|credits error"),
    (Billing, "top up|recharge|prepayment|prepaid & $money ! #wait|$minute|$window"),
    (Billing, "billing ~ maximum|amount|cap|threshold ~ reach|met|hit|exceed ! #wait|$minute"),
    (Permission, "access terminated|explicit deny|usage not included|client is not allowed|clients are not allowed \
        ! usage limit"),
    (Permission, "not part of|t part of|not yet included|t yet included|t included|not come with|t come with|\
        not available on|not available in ~ plan|subscription|tier"),
    (Auth, "no credentials error|unable to locate credentials|reauthentication is needed|login fail|invalid grant \
        ! $timeout"),
    (InvalidRequest, "extra forbidden"),
    (Billing, "$account ~ not active|t active|inactive & billing"),
    (ContextLength, "context length|context window|context limit ~ $over"),
    (ContextLength, "context length|context window|context size|context limit|context overflow|maximum context|\
        max model len|n ctx|sequence length|prompt length|input length|model token limit|上下文 ! $throttle|$timeout"),
    (ContextLength, "too long|过长|太长|超长 ~ prompt|input|conversation|history|context|message|request|输入|对话 \
        ! $timeout|string too long|queue"),
    (ContextLength, "input this long|prompt this long|middle out"),
    (ContextLength, "too many tokens|too many input tokens|too many total text bytes|tokens limit reached|\
        max new tokens|prompt too large|input too large|content length exceeds threshold|\
        max tokens must be at least 1"),
    (ContextLength, "token|context ~ prompt|input|message|conversation|total|count|request|输入 ~ $over & $maximum|\
        context|permitted ! $throttle|$minute|$window|quota|deadline|#429|$money|usage limit|tool calls|bytes"),

    (ContextLength, "长度 ~ prompt|input|输入|提示|消息 ~ $over ! $throttle"),
    (ContextLength, "context ~ token ~ $maximum & shorten|reduce|trim ! $throttle|$minute|#429"),
    (ContextLength, "prompt token|input token|输入 token ~ limited|less than|fewer than|at most|少于|低于|小于 \
        ! $throttle|quota|$minute|$window|#429"),
    (ContextLength, "shorten|reduce|trim ~ messages|prompt|conversation|history & length|context ! $throttle|$timeout|\
        $minute|#429"),

    (RequestTooLarge, "request too large|entity too large|payload too large|content too large|body too large|\
        请求体过大|#413 ! $throttle"),
    (RequestTooLarge, "request|payload|body|image|file|pdf|document|attachment|upload|请求体|请求大小|图片|文件 \
        ~ too large|too big|size|mb|bytes|pixels|dimension|pages|过大|太大|大小 ~ $over ! $throttle|访问量"),
    (RequestTooLarge, "image|payload|attachment ~ exceed & bytes|mb|size"),

    // A window that ends by itself. These messages often go on to offer credits or a plan.
    (Billing, "spending limit|spend limit|spending cap|spend cap|hard limit|credit limit|max budget|budget exceeded|\
        over budget|exceeded budget|key limit|billing limit ! #wait|reset|$minute"),
    (UsageLimit, "usage limit|usage cap|usage quota|session limit|plan limit|message limit|message cap|extra usage|\
        usage allowance|limite de uso|limite d utilisation|nutzungslimit|premium request|使用上限|用量上限|使用限额|\
        用量限制 ! $minute|insufficient|approaching|not your usage limit|t your usage limit"),
    (UsageLimit, "$window ~ $limit|rate limit|exceed|exhaust|used up|reached|次数|用量 ! $minute|#short|\
        insufficient quota"),
    (UsageLimit, "per day|tpd|rpd|daily|weekly|monthly ~ $limit|rate limit ! insufficient quota|$minute"),
    (UsageLimit, "$limit|$throttle|rate limit error|capacity|#429|usage & #long"),
    (UsageLimit, "hit your|reached your|exhausted your|used your|out of your|at your ~ limit|capacity|quota & reset|\
        refresh|renew|tomorrow ! $minute|#short"),
    (UsageLimit, "$limit ~ tomorrow|next month|next week|next cycle|next period|明天|次日"),
    (UsageLimit, "out of|no more|used all|used up ~ message|request|prompt & #wait ! $minute|$throttle"),
    (UsageLimit, "used all|used up|out of|no more ~ today|this week|this month ! $money"),
    (UsageLimit, "reset|renew|cap & #long"),
    (UsageLimit, "limit & #wait & reset ! $throttle|$minute|#short|#429"),

    (Billing, "insufficient quota|insufficient user quota|exceeded current quota|current quota|billing error|\
        billing not active|billing hard|billing disabled|payment required|pre consume|good standing|quota not enough|\
        arrearage|arrears|欠费 ! $minute"),
    (Billing, "quota exceeded check your plan|quota exceeded please check your plan ! $minute|#wait|$google"),
    (Billing, "配额|额度 ~ 超 & 账单|套餐 ! $minute|$throttle|#wait"),
    (Billing, "$money ~ $lacking ! $minute|load balance|cost you"),
    (Billing, "quota|额度|配额 ~ insufficient|enough|不足|不够|用尽|用完|耗尽 ! $minute|#short|$google|$throttle"),
    (Billing, "billing|subscription|payment|plan|trial|套餐|订阅 ~ expired|inactive|not active|disabled|not enabled|\
        enable|lapsed|declined|ended|no active|instrument|到期|过期 ! $throttle|iam"),
    (Billing, "add|buy|purchase|top up|recharge|requires|no ~ credit|funds|balance|payment method|credit card \
        ! $throttle|$minute|cost you"),
    (Billing, "#402 ! $throttle|queue full"),

    (Permission, "country|region|territory|location|地区|区域|国家 ~ not supported|t supported|unsupported|\
        not available|t available|not allowed|restrict|block|不支持|不可用 ! $throttle|overloaded|not found"),
    (Permission, "$account ~ disabled|suspend|deactivate|banned|paused|locked|terminated|frozen|restricted|restriction|\
        must be verified|封禁|禁用|冻结|停用|锁定 ! $connection|$throttle|#401"),
    (Permission, "$account|ip ~ suspend|deactivate|banned|封禁|禁言 ! #401|#wait|temporarily|暂时"),
    (Auth, "authentication error|authentication failed|authentication required|auth required|auth error|\
        unauthenticated|not logged in|t logged in|not authenticated|load api key|no api key|no credentials|no auth|\
        no authentication|unrecognized client|expired token|token expired|token has expired|token is expired|\
        token invalidated|invalid token|api key invalid|invalid subscription key|invalid client token|\
        signature does not match|鉴权|认证失败|身份验证|未授权|未登录|验证不正确 ! #5xx|$timeout|auth unavailable"),
    (Auth, "api key|apikey|credential|access token|auth token|refresh token|bearer token|security token|oauth token|\
        jwt|令牌|密钥|秘钥|凭证 ~ $wrong ! $throttle|$timeout|model not found|权限|无权"),
    (Auth, "credential|api key ~ not load|not be loaded|unable to locate|not resolve|not determine|must be provided"),
    (Auth, "sign in|log in|login|authenticate|登录 ~ again|please|re|run|expired|重新|请 ! $throttle|#5xx|$timeout"),

    (ModelNotFound, "model not found|deployment not found|no such model|unknown model|invalid model|unsupported model|\
        model not supported|model is not supported|no endpoints|no allowed providers|not a valid model|try pulling|\
        没有这个模型|无此模型|non serverless|无可用渠道|没有可用渠道|no available channel ! model provider"),
    (ModelNotFound, "not exist or|t exist or|no known provider|unknown provider|provider not found|t find a model|\
        not find a model & $model"),
    (ModelNotFound, "渠道 ~ 没有|无 & 模型|分组 ! 负载|暂时|稍后"),
    (ModelNotFound, "$model ~ $absent ! $throttle|model provider|deprecated for|unknown error|unknown parameter|\
        unknown field|unknown variant|unrecognized request|#5xx|denied"),
    (ModelNotFound, "no model ~ found|named|called|exist ! $throttle|#5xx"),
    (ModelNotFound, "endpoint ~ not exist|not found ! $throttle|#5xx"),
    (ModelNotFound, "model identifier|model id|model name|模型名 ~ invalid|incorrect|wrong|无效|错误"),
    (Permission, "permission denied|permission error|access denied|access is denied|not authorized|not allowed to|\
        not permitted|no permission|not have access|t have access|no access|not have permission|t have permission|\
        insufficient permission|missing scope|lacks authorization|identity based policy|must be verified|\
        not allowed for|访问被拦截|lacks access|lacks permission|access policy|may not use|not entitled|not eligible|\
        not included in|无权|没有权限|权限不足|未开通|未开放|暂未授权 ! $throttle|#401|extra inputs|\
        additional properties"),
    (Permission, "权限 ~ 没|无|未|不|缺 ! $throttle|#401"),

    // Requests that a server refuses, under whatever status a relay gives it.
    (InvalidRequest, "unsupported param|unsupported parameter|unsupported value|unknown parameter|unknown field|\
        unknown variant|unrecognized request|invalid parameter|invalid schema|invalid value|invalid type|invalid role|\
        extra inputs|field required|missing required|params error|type must be|encrypted content|not support|t support|\
        no support|convert request failed|must alternate|should alternate|jinja|chat template|参数错误|参数有误|\
        参数不合法|参数无效|不支持 ! $throttle|overloaded|$timeout|#429|#401"),
    (InvalidRequest, "timeout must be|timeout should be|invalid timeout"),
    (InvalidRequest, "tool use|tool call|tool result|function call|function response ~ must|without|missing|followed|\
        corresponding|matching|unexpected ! $throttle|$timeout|$connection"),

    (InvalidRequest, "invalid argument & #400 & #429|#5xx"),

    // 3. The server's own word
    (Other, "#noretry"),

    // 4. Throttling and overload
    (Timeout, "#522|#524"),
    (Overloaded, "overload|high demand|heavy load|high load|under load|high traffic|high volume|too many connections|\
        server busy|server is busy|servers are busy|system busy|system is busy|service is busy|too busy|no slots|\
        queue is full|queue full|queue exceeded|queue position|in the queue|容量|忙不过来|saturated|swamped|much load|\
        more load|insufficient resources|resource unavailable|满载|正忙|高需求|model not ready|warming up|\
        degraded function|worker local|负载|繁忙|过载|访问量过大|拥挤|超载|算力|高峰|火爆|资源紧张"),
    (Overloaded, "demand|traffic|load|人|压力|访问量 ~ high|heavy|spike|surge|太多|过多|较多|太大|过大|较大 \
        ! load failed|failed to load|on demand|your traffic|your load|#400|#401|#403"),
    (Overloaded, "capacity ~ no|at|over|exceed|exhaust|insufficient|out of|short of|constraint|full|enough|unavailable \
        ! your capacity|you hold|quota"),
    (Overloaded, "currently loading|still loading|is loading|finished loading|being loaded|loading model|\
        estimated time ! error loading|failed to load"),
    (RateLimit, "$throttle|rate limit error|too many requests error|429 too many requests|demasiadas solicitudes|\
        zu viele anfragen|trop de requêtes|多すぎ|slow down|too quickly|too fast|too frequent|too often|request rate|\
        resource exhausted|resource has been exhausted|cooling down|cooldown|请求过多|太快|过快|并发"),
    (RateLimit, "$minute|concurrent|concurrency|parallel request|simultaneous ~ $limit|$over|maximum"),
    (UsageLimit, "quota|allowance|capacity ~ exhaust|used up|spent|deplete|left ! #short|$minute"),
    (ServerError, "#retry"),
    // Relays and plug-in hosts call every failure behind them a bad request.
    (ServerError, "server error|temporarily unavailable|upstream unavailable & try|retry|temporarily & #400|#403|#422 \
        ! invalid|validation|must|required"),
    (Timeout, "read timed out|operation timed out|connection timed out|request timed out & bad request ! invalid|\
        download|image|url"),
    (Network, "connection refused|connection reset|connection aborted & bad request ! #4xx|invalid|download|image"),

    // 5. Refused requests
    (Auth, "unauthorized|#401"),
    (Permission, "forbidden|you have been blocked|#403|#407|#451"),
    (RateLimit, "#429"),
    (Overloaded, "service unavailable exception|#529|#498"),
    (Network, "transfer encoding error|client payload error|content length error"),
    (Aborted, "#499 ! $timeout"),
    (Timeout, "#408"),
    (ModelNotFound, "not found error|#404|#410"),
    (ServerError, "model error exception|model stream error|#424"),
    (InvalidRequest, "invalid request|bad request|invalid argument|validation exception|validation error|unprocessable|\
        failed precondition|invalid prompt|method not found|invalid params|not implemented|#4xx|#501|#505"),

    // 6. Timeouts, lost connections and server errors
    (Network, "econnreset|econnrefused|enotfound|eai again|epipe|enetunreach|ehostunreach|enetdown|socket hang up|\
        other side closed|und err socket|connection reset|connection refused ! #5xx|connect timeout"),
    (Timeout, "$timeout|#504 ! #500|#502|#503|timeout ms"),
    (ServerError, "internal server|server error|bad gateway|service unavailable|status internal|status unavailable|\
        no healthy upstream|#5xx"),
    (Network, "failed to fetch|fetch failed|load failed|network error|networkerror|network request failed|\
        error in input stream|connection error|server connection|connect error|internet connection|no internet|offline|\
        net err|ns error net|nsurl error|premature close|socket error|getaddrinfo|name resolution|\
        name or service not known|no such host|dns|remote disconnected|remote protocol error|server disconnected|\
        incomplete read|incomplete chunked|chunked encoding error|unexpected eof|read error|error sending request|\
        error decoding response body|type error terminated|econnaborted|cannot connect|not connect|t connect|\
        unable to connect|no route to host|without a finish reason|without finish reason|no finish reason|\
        no connection|无法连接|连接不到|连接不上|连不上"),
    (Timeout, "$timeout"),
    (Timeout, "stream|response|upstream|provider ~ stalled|idle|silent"),
    (ServerError, "type api error|server had an error|server encountered|server side|temporarily unavailable|\
        currently unavailable|temporarily unable|finish reason error|upstream error|upstream connect|服务异常|\
        服务不可用|服务器错误|系统错误|内部错误|暂时不可用"),
    (ServerError, "internal error|error|failed|wrong ~ request was processed|being processed|you may retry|\
        processing your request|handling this|on our end|on our side|provider side|provider s side|you can retry|\
        fine to retry"),
    (ServerError, "encountered ~ system|server|service ~ error|problem|issue ! 32603"),
    (ServerError, "internal error ! 32603"),
    (Aborted, "request was aborted|operation was aborted|request aborted|signal is aborted"),
    (Network, "$connection ~ $broken"),
    (Network, "ssl|tls ~ alert|bad record|eof|error"),
    (Network, "stream|response ~ ended|end ~ before|unexpectedly|without|with no|early"),

    // 7. Weak words
    (Billing, "upgrade ~ plan|plus|pro|subscription|paid"),
    (Auth, "api key|令牌|密钥 ~ set|provide|supply|configure|need|没有|不可用|格式"),
    (Aborted, "abort|cancel|cancelled|cancellation|interrupted|取消"),
    (InvalidRequest, "$parameter ~ invalid|not valid|unsupported|not allowed|must|malformed|required|expected|illegal|\
        at most|无效|不合法|非法|有误|不正确 ! cannot read|json decode error"),
    (RateLimit, "#wait"),
    (RateLimit, "too many ~ request|call|queries|attempt|sending"),
    (UsageLimit, "quota exceeded|limit reached|usage exceeded"),
    (ServerError, "upstream|provider|service|server|backend|endpoint|上游|服务 ~ unavailable|down|failed|failure|\
        returned error|not able to process|unable to process|unreachable|be reached|异常|失败|错"),
    (ServerError, "unable to process|not able to process|empty response|invalid api response|reply was empty|\
        response was empty|try again later|retry later|try again shortly|come back later|稍后再试|稍后重试 ! 32603"),
    (ServerError, "again|retry|再试|重试|尝试 ~ a moment|few moments|few seconds|few minutes|a while|a bit|稍后|稍候|\
        一会|过会 ! 32603"),
    (Network, "no response|not get a response|not respond|t respond|no chunks|no data received|没有响应|无响应|未响应 \
        ! tool|mcp|32603"),
    (Network, "terminated|eof ! process|exit|signal"),
    (ModelNotFound, "$model ~ not valid|invalid|illegal|not available|unavailable|不可用"),
    (InvalidRequest, "multimodal|vision|image ~ $not|only"),
];
