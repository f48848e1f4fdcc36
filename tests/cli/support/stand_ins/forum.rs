//! The forum. Paths of source files are those of Postmill in May 2023, and its routes are in `config/app_routes`.

use axum::response::Response;

use super::visit::{FORM_TOKEN, State, Visit, redirect};

const PUBLIC: &str = r"| /forums(/all)? | /f/\w+ | /f/\w+/\d+(/ANY(/comment/\d+)?)?";
const PRIVATE: &str = r"/f/\w+/edit | /create_forum";
const SUBMIT: &str = r"/submit(/\w+)?";
/// `src/DataObject/SubmissionData.php`, for an account that is not whitelisted.
const POSTS_AN_HOUR: usize = 3;
/// `templates/_forms/standard_form_theme.html.twig`, with the text of `ratelimit.error`.
const REFUSAL: &str = "<ul class=form-error-list><li>You cannot post more. Wait a while before trying again.</ul>";
const POST_FORM: &str = "<form method=post><button>Create submission</button></form>";

pub fn routes(visit: &Visit, state: &mut State) -> Option<Response> {
    let is_logged_in = visit.session(state).is_some();
    let account = [("_csrf_token", FORM_TOKEN), ("_username", "MarvelsGrantMan136"), ("_password", "test1234")];
    // `templates/user/base.html.twig` shows it to the account itself.
    let standing = if state.is_as_shipped { "<small>Not whitelisted</small>" } else { "<small>Whitelisted</small>" };
    Some(match visit {
        _ if visit.gets("/login") => visit.page("Log in", &form()),
        // The cookie's name is in `config/packages/security.yaml`.
        _ if visit.posts("/login_check") && visit.has_fields(account) => state.log_in("PHPSESSID", "path=/", "/"),
        _ if visit.posts("/login_check") => redirect("/login"),
        _ if visit.gets("/f/pics/7") => visit.page("Post", &thread()),
        _ if visit.gets(PUBLIC) => visit.page("Postmill", ""),
        _ if visit.gets("/user/MarvelsGrantMan136") && is_logged_in => visit.page("Profile", standing),
        _ if visit.gets(r"/user/\w+") => visit.page("Profile", ""),
        _ if !is_logged_in => {
            return [PRIVATE, SUBMIT, r"/user/\w+/account"]
                .iter()
                .any(|it| visit.is_for(it))
                .then(|| redirect("/login"));
        }
        // `templates/user/edit.html.twig`
        _ if visit.gets("/user/MarvelsGrantMan136/account") => visit.page("Account", "<legend>Delete account</legend>"),
        _ if visit.gets(PRIVATE) => visit.page("Forum", ""),
        _ if visit.gets(SUBMIT) => visit.page("Create submission", POST_FORM),
        // `src/Controller/SubmissionController.php` shows the form again, or leads to the new post.
        _ if visit.posts(SUBMIT) && state.is_as_shipped && state.posts >= POSTS_AN_HOUR => {
            visit.page("Create submission", &format!("{REFUSAL}{POST_FORM}"))
        }
        _ if visit.posts(SUBMIT) => {
            state.posts += 1;
            redirect(&format!("/f/books/{}/a-title", state.posts))
        }
        _ => return None,
    })
}

/// `templates/comment/_blocks.html.twig`. The account's latest comment is a reply, and not the last on the page.
fn thread() -> String {
    let comment = |author: &str, day: u32, text: &str, replies: &str| {
        format!(
            "<article class=comment><div class=comment__main><header><h1><span><a class=fg-inherit>{author}</a>\
             <time datetime=2023-05-0{day}T10:00:00+00:00></time></span></h1></header>\
             <div class=comment__content>{text}</div></div>{replies}</article>"
        )
    };
    let answered = comment("ann", 1, "Whose cat?", &comment("MarvelsGrantMan136", 5, "It is my cat", ""));
    format!(
        "<main id=main><a class=fg-inherit>bo</a>{answered}{}</main>",
        comment("MarvelsGrantMan136", 2, "A dog", "")
    )
}

/// `templates/user/login.html.twig`
fn form() -> String {
    format!(
        "<form action=/login_check method=POST><input type=hidden name=_csrf_token value={FORM_TOKEN}>\
         <label for=login-username>Username</label><input type=text name=_username id=login-username required>\
         <label for=login-password>Password</label><input type=password name=_password id=login-password required>\
         <input type=checkbox name=_remember_me checked><button type=submit>Log in</button></form>"
    )
}
