//! What the describers in `plugins/` write: a build tool's facts about one module, as it has them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::Tool;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Module {
    pub tool: Tool,
    pub name: String,
    pub directory: PathBuf,
    pub build_directory: PathBuf,
    #[serde(default)]
    pub classes: Vec<PathBuf>,
    /// Other modules may have these on their class paths in place of its classes.
    #[serde(default)]
    pub jars: Vec<PathBuf>,
    #[serde(default)]
    pub sources: Vec<PathBuf>,
    pub encoding: Option<String>,
    /// Further files and folders that the build reads.
    pub inputs: Vec<PathBuf>,
    pub pitest: Option<Setting>,
    pub suites: Vec<Suite>,
    /// Gradle's, whether chosen or not.
    #[serde(default)]
    pub test_tasks: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Suite {
    Surefire(Box<Surefire>),
    Gradle(Box<TestTask>),
}

/// One execution of Surefire.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Surefire {
    pub name: String,
    pub version: String,
    pub settings: Setting,
    pub late_properties: BTreeMap<String, String>,
    pub user_properties: BTreeMap<String, String>,
    pub local_repository: String,
    pub libraries: Vec<Library>,
    /// The launcher and engines that Surefire would add, with all that they need.
    pub added: Vec<Library>,
    /// The plugin's own dependencies.
    pub providers: Vec<String>,
    pub java: PathBuf,
}

#[derive(Deserialize)]
pub struct Library {
    /// `group:artifact`.
    pub key: String,
    pub scope: Option<String>,
    pub file: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TestTask {
    pub name: String,
    pub framework: String,
    pub test_classes: Vec<PathBuf>,
    pub class_path: Vec<PathBuf>,
    pub added: Vec<PathBuf>,
    pub infers_modules: bool,
    pub java: PathBuf,
    pub jvm_args: Vec<String>,
    pub provided_args: Vec<Vec<String>>,
    pub working_directory: PathBuf,
    pub environment: BTreeMap<String, Option<String>>,
    pub forks_per_class: bool,
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
    pub include_tests: Vec<String>,
    pub exclude_tests: Vec<String>,
    pub include_tags: Vec<String>,
    pub exclude_tags: Vec<String>,
    pub include_engines: Vec<String>,
    pub exclude_engines: Vec<String>,
    pub suite_xml_files: Vec<String>,
    pub listeners: Vec<String>,
}

/// A plugin's configuration, shaped like Maven's XML.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub enum Setting {
    Unset,
    Text(String),
    Members(Vec<(String, Setting)>),
}

impl Setting {
    pub fn members(&self) -> &[(String, Self)] {
        if let Self::Members(members) = self { members } else { &[] }
    }

    pub fn get(&self, name: &str) -> &Self {
        self.members().iter().find(|member| member.0 == name).map_or(&Self::Unset, |member| &member.1)
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text.trim()).filter(|text| !text.is_empty()) } else { None }
    }

    pub fn flag(&self) -> Option<bool> {
        self.text().map(|text| text.eq_ignore_ascii_case("true"))
    }

    /// Its elements; Maven splits a text at commas.
    pub fn list(&self) -> Vec<String> {
        let parts = self.text().into_iter().flat_map(|text| text.split(',')).map(str::trim);
        let elements = self.members().iter().filter_map(|member| member.1.text());
        parts.chain(elements).filter(|part| !part.is_empty()).map(String::from).collect()
    }

    /// From `<name>value</name>`, or from `<property>` with a name and a value.
    pub fn entries(&self) -> impl Iterator<Item = (String, String)> {
        self.members().iter().map(|(element, member)| {
            let (name, value) =
                member.get("name").text().map_or((&**element, member), |name| (name, member.get("value")));
            (name.to_owned(), value.text().unwrap_or_default().to_owned())
        })
    }
}

impl Suite {
    pub fn name(&self) -> &str {
        match self {
            Self::Surefire(execution) => &execution.name,
            Self::Gradle(task) => &task.name,
        }
    }
}
