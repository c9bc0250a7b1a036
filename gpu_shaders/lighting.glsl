/* Studio lights that follow the view, so that every side of a model can be read. */

vec3 MyViewNormal; /* Unit, and on the side that is seen. */
vec3 MyViewPosition;

/* Towards the viewer, in view space. */
vec3 MyEye()
{
  return sn_frame.settings.z > 0.5 ? sn_unit(-MyViewPosition) : vec3(0.0, 0.0, 1.0);
}

vec4 MyLit(vec4 color)
{
  const vec3 key = vec3(-0.4364, 0.6547, 0.6172);
  const vec3 fill = vec3(0.8729, -0.2182, 0.4364);
  vec3 normal = MyViewNormal;
  vec3 eye = MyEye();

  vec3 light = mix(vec3(0.09, 0.085, 0.08), vec3(0.20, 0.21, 0.23), normal.y * 0.5 + 0.5);
  light += vec3(0.66, 0.64, 0.60) * max(dot(normal, key), 0.0);
  light += vec3(0.13, 0.14, 0.17) * max(dot(normal, fill), 0.0);
  light += 0.18 * max(dot(normal, eye), 0.0);

  /* Schlick's stand-in for a power, which costs a division. */
  float facing = max(dot(normal, sn_unit(key + eye)), 0.0);
  float shine = facing / (120.0 - 119.0 * facing);
  return vec4(color.rgb * light + 0.22 * shine * shine, color.a);
}
